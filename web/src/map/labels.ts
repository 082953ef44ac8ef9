// Placing labels. Invariant: no label touches another, a dot of any size to speak of, or the screen's edge.

import type { Box, Circle, Point } from "./geometry.ts";
import { type Text, textWidth } from "./shapes.ts";

const CELL = 64;

export type Lettering = Omit<Text, "x" | "y">;

export class Labels {
  readonly placed: Text[] = [];
  private readonly taken = new Map<number, (Box | Circle)[]>();
  private readonly screen: [number, number];

  constructor(screen: [number, number]) {
    this.screen = screen;
  }

  avoid(obstacle: Box | Circle): void {
    const box = "r" in obstacle ? boxAt(obstacle, obstacle.r, obstacle.r) : obstacle;
    for (const cell of this.cellsOf(box)) {
      if (!this.taken.get(cell)?.push(obstacle)) this.taken.set(cell, [obstacle]);
    }
  }

  /** Beside a dot: below it if there is room. */
  addBeside({ x, y, r }: Circle, lettering: Lettering): boolean {
    return this.add(lettering, (across, down) => {
      const [side, below] = [r + across + 2, r + down + 1];
      const offsets = [
        [0, below],
        [0, -below],
        [side, 0],
        [-side, 0],
        [across * 0.6, below],
        [-across * 0.6, below],
        [across * 0.6, -below],
        [-across * 0.6, -below],
      ] as const;
      return offsets.map(([dx, dy]) => ({ x: x + dx, y: y + dy }));
    });
  }

  /** On a region's rim: at its top if there is room. */
  addOnRim({ x, y, r }: Circle, lettering: Lettering): boolean {
    return this.add(lettering, (across, down) =>
      [0, 180, 25, -25, 155, -155, 55, -55, 90, -90].map((degrees) => {
        const [sine, cosine] = [Math.sin((degrees * Math.PI) / 180), Math.cos((degrees * Math.PI) / 180)];
        return { x: x + sine * (r + across * 0.8), y: y - cosine * (r + down + 1) };
      }),
    );
  }

  private add(lettering: Lettering, centres: (across: number, down: number) => Point[]): boolean {
    const [across, down] = [textWidth(lettering) / 2 + 2, lettering.size * 0.66];
    const centre = centres(across, down).find((it) => this.isFree(boxAt(it, across, down)));
    if (!centre) return false;
    this.avoid(boxAt(centre, across, down));
    this.placed.push({ ...lettering, ...centre });
    return true;
  }

  private isFree(box: Box): boolean {
    if (box.left < 0 || box.top < 0 || box.right > this.screen[0] || box.bottom > this.screen[1])
      return false;
    return this.cellsOf(box).every((cell) => !this.taken.get(cell)?.some((other) => touches(box, other)));
  }

  private cellsOf({ left, top, right, bottom }: Box): number[] {
    const cells: number[] = [];
    const first = (edge: number): number => Math.floor(Math.max(edge, 0) / CELL);
    for (let column = first(left); column * CELL <= Math.min(right, this.screen[0]); column++) {
      for (let row = first(top); row * CELL <= Math.min(bottom, this.screen[1]); row++)
        cells.push(column * 1024 + row);
    }
    return cells;
  }
}

function boxAt({ x, y }: Point, across: number, down: number): Box {
  return { left: x - across, top: y - down, right: x + across, bottom: y + down };
}

function touches(box: Box, other: Box | Circle): boolean {
  if ("r" in other) {
    const dx = Math.max(box.left - other.x, 0, other.x - box.right);
    const dy = Math.max(box.top - other.y, 0, other.y - box.bottom);
    return dx * dx + dy * dy < other.r * other.r;
  }
  return box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom;
}
