export interface Point {
  x: number;
  y: number;
}

export interface Circle extends Point {
  r: number;
}

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export function distance(one: Point, other: Point): number {
  return Math.sqrt((one.x - other.x) ** 2 + (one.y - other.y) ** 2);
}

export function boxAround(circles: Circle[]): Box {
  const least = (of: (circle: Circle) => number): number => Math.min(...circles.map((it) => of(it) - it.r));
  return {
    left: least((it) => it.x),
    top: least((it) => it.y),
    right: -least((it) => -it.x),
    bottom: -least((it) => -it.y),
  };
}

/** The point at `length` from `from`, on the way to `to`. */
export function towards(from: Point, to: Point, length: number): Point {
  const share = length / (distance(from, to) || 1);
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

/** The control point of a curve that leaves the straight way by `bend` of its length. */
export function control(from: Point, to: Point, bend: number): Point {
  return {
    x: (from.x + to.x) / 2 + (to.y - from.y) * bend,
    y: (from.y + to.y) / 2 - (to.x - from.x) * bend,
  };
}

/** The start, control point and end of a curve from one rim to another. */
export function between(from: Circle, to: Circle, bend: number): [Point, Point, Point] {
  const via = control(from, to, bend);
  const [start, end] = [towards(from, via, from.r), towards(to, via, to.r + 1)];
  return [start, control(start, end, bend), end];
}

export function alongCurve(from: Point, via: Point, to: Point, t: number): Point {
  const [a, b, c] = [(1 - t) ** 2, 2 * t * (1 - t), t ** 2];
  return { x: a * from.x + b * via.x + c * to.x, y: a * from.y + b * via.y + c * to.y };
}
