// Flat shapes in screen pixels. The screen, a PNG and an SVG file are all painted from these.

import { type Circle, distance, type Point, towards } from "./geometry.ts";

export const FONT =
  'Inter, system-ui, -apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif';

interface Paint {
  fill?: string;
  stroke?: string;
  width?: number;
  opacity?: number;
}

export interface Text extends Point, Paint {
  text: string;
  size: number;
  weight: number;
}

/** Text is centred on its point, and its stroke is a halo behind it. */
export type Shape = (Circle & Paint & { title?: string }) | ({ path: string } & Paint) | Text;

const ruler = new OffscreenCanvas(1, 1).getContext("2d");
const widths = new Map<string, number>();

export function textWidth({ text, size, weight }: Pick<Text, "text" | "size" | "weight">): number {
  const key = `${weight} ${size} ${text}`;
  if (!widths.has(key) && ruler) {
    ruler.font = `${weight} ${size}px ${FONT}`;
    widths.set(key, ruler.measureText(text).width);
  }
  return widths.get(key) ?? 0;
}

function spelled(...points: Point[]): string {
  return points.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join(" ");
}

/** A curve with a head whose tip is at `to`. */
export function arrow(
  from: Point,
  via: Point,
  to: Point,
  width: number,
  colour: string,
  opacity: number,
): Shape[] {
  const length = Math.min(4 + width * 1.7, distance(from, to));
  const neck = towards(to, via, length);
  const [dx, dy] = [(to.y - neck.y) * 0.55, (neck.x - to.x) * 0.55];
  const wings = [1, -1].map((side) => ({ x: neck.x + side * dx, y: neck.y + side * dy }));
  return [
    { path: `M${spelled(from)}Q${spelled(via, neck)}`, stroke: colour, width, opacity },
    { path: `M${spelled(to, ...wings)}Z`, fill: colour, opacity },
  ];
}

export function paint(
  canvas: HTMLCanvasElement,
  [width, height]: [number, number],
  density: number,
  shapes: Shape[],
): void {
  const [across, down] = [Math.round(width * density), Math.round(height * density)];
  if (canvas.width !== across || canvas.height !== down)
    Object.assign(canvas, { width: across, height: down });
  const context = canvas.getContext("2d");
  if (!context) return;
  context.setTransform(density, 0, 0, density, 0, 0);
  context.clearRect(0, 0, width, height);
  Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  for (const shape of shapes) {
    const { fill, stroke, opacity = 1, width: lineWidth = 1 } = shape;
    Object.assign(context, {
      globalAlpha: opacity,
      lineWidth,
      fillStyle: fill ?? "#000",
      strokeStyle: stroke ?? "#000",
    });
    if ("text" in shape) {
      context.font = `${shape.weight} ${shape.size}px ${FONT}`;
      if (stroke) context.strokeText(shape.text, shape.x, shape.y);
      context.fillText(shape.text, shape.x, shape.y);
      continue;
    }
    const path = new Path2D("path" in shape ? shape.path : undefined);
    if ("r" in shape) path.arc(shape.x, shape.y, shape.r, 0, 2 * Math.PI);
    if (fill) context.fill(path);
    if (stroke) context.stroke(path);
  }
}

export function toSvg([width, height]: [number, number], shapes: Shape[]): string {
  const element = (tag: string, attributes: object, ...children: (Element | string)[]): Element => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (value !== undefined)
        made.setAttribute(name, `${typeof value === "number" ? +value.toFixed(2) : value}`);
    }
    // XML has no way to spell a control character.
    made.append(
      ...children.map((child) => (typeof child === "string" ? child.replace(/\p{Cc}/gu, "\ufffd") : child)),
    );
    return made;
  };
  const drawn = shapes.map((shape) => {
    const style = {
      fill: shape.fill ?? "none",
      stroke: shape.stroke,
      "stroke-width": shape.width,
      opacity: shape.opacity,
    };
    if ("path" in shape) return element("path", { d: shape.path, ...style });
    if ("r" in shape) {
      const title = shape.title === undefined ? [] : [element("title", {}, shape.title)];
      return element("circle", { cx: shape.x, cy: shape.y, r: shape.r, ...style }, ...title);
    }
    const font = { "font-size": shape.size, "font-weight": shape.weight, "paint-order": "stroke" };
    return element("text", { x: shape.x, y: shape.y, dy: "0.35em", ...font, ...style }, shape.text);
  });
  const inherited = { "font-family": FONT, "text-anchor": "middle", "stroke-linejoin": "round" };
  const svg = element("svg", { width, height, viewBox: `0 0 ${width} ${height}`, ...inherited });
  for (const shape of drawn) svg.append(shape);
  return new XMLSerializer().serializeToString(svg);
}
