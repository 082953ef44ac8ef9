// The map on the screen. Sigma has the camera, the pointer, the dots and the edges; a canvas on either
// side of it has the scenery. Nothing is drawn unless something has changed.

import { createEdgeCurveProgram } from "@sigma/edge-curve";
import Graph from "graphology";
import Sigma from "sigma";
import { EdgeLineProgram, NodePointProgram } from "sigma/rendering";
import { h } from "../dom.ts";
import { channels } from "../theme.ts";
import type { Chart, Dot } from "./chart.ts";
import { type Box, boxAround, type Circle } from "./geometry.ts";
import { colourOf, type Look } from "./look.ts";
import { above, below, dotsAndEdges, EDGE_BEND, type Lens } from "./scenery.ts";
import { paint, type Shape } from "./shapes.ts";

interface Listener {
  hovered(id: string): void;
  clicked(id: string): void;
  opened(id: string): void;
  /** The controls that lie over the map. */
  covering(): Element[];
}

/** Pixels kept free around the map, for the regions' names and the controls. */
const MARGIN = { across: 70, down: 112 };
/** What Sigma's smoothing takes from the width of an edge. */
const FEATHER = 0.9;
const LARGEST_SCALE = 1.7;
/** A curve costs its whole bounding box in pixels, so more edges than this are drawn straight. */
const MOST_CURVES = 700;
/** With no graphics card each circle is a call of its own. Past this many, specks are drawn as points. */
const MOST_CIRCLES = 400;
/** For the same reason, straight edges under this opacity are hairlines. */
const FAINT = 0.3;

export class Stage {
  private readonly sigma: Sigma;
  private readonly canvases = { below: h("canvas"), above: h("canvas") };
  private readonly listener: Listener;
  private shown?: { chart: Chart; look: Look };
  /** Pixels to a unit of the layout, with the camera at rest. */
  private scale = 1;
  /** Pixels at the right that the inspector covers. */
  private inset = 0;

  /** Throws where there is no WebGL. */
  constructor(container: HTMLElement, listener: Listener) {
    this.listener = listener;
    const arrowHead = {
      extremity: "target",
      lengthToThicknessRatio: 3,
      widenessToThicknessRatio: 2.6,
    } as const;
    this.sigma = new Sigma(new Graph(), container, {
      nodeProgramClasses: { point: NodePointProgram },
      edgeProgramClasses: { arrow: createEdgeCurveProgram({ arrowHead }), hairline: EdgeLineProgram },
      renderLabels: false,
      defaultDrawNodeHover: () => {},
      allowInvalidContainer: true,
      enableCameraRotation: false,
      stagePadding: 0,
      minEdgeThickness: 0.8,
      minCameraRatio: 0.02,
      maxCameraRatio: 3,
      zoomingRatio: 1.4,
      zoomToSizeRatioFunction: (ratio) => (ratio > 1 ? ratio : ratio ** 0.55),
    });
    // They stay empty, and each would cost a pass over the screen.
    const { edgeLabels, labels, hovers, hoverNodes } = this.sigma.getCanvases();
    for (const unused of [edgeLabels, labels, hovers, hoverNodes])
      unused?.style.setProperty("display", "none");
    container.prepend(this.canvases.below);
    container.append(this.canvases.above);
    this.sigma.on("afterRender", () => this.paintScenery());
    this.sigma.on("enterNode", ({ node }) => listener.hovered(node));
    this.sigma.on("leaveNode", () => listener.hovered(""));
    this.sigma.on("clickNode", ({ node }) => listener.clicked(node));
    this.sigma.on("clickStage", () => listener.clicked(""));
    this.sigma.on("doubleClickNode", ({ node, preventSigmaDefault }) => {
      preventSigmaDefault();
      listener.opened(node);
    });
    this.sigma.on("resize", () => queueMicrotask(() => this.reframe()));
  }

  get screen(): [number, number] {
    const { width, height } = this.sigma.getDimensions();
    return [width, height];
  }

  /** The frame and the camera stay as they are, unless this is a new view, which is fitted beside its `inset`. */
  show(chart: Chart, look: Look, newView?: { inset: number }): void {
    this.shown = { chart, look };
    if (newView) {
      this.inset = newView.inset;
      this.frame(chart);
      this.sigma.getCamera().setState({ x: 0.5, y: 0.5, ratio: 1 });
    }
    // Sigma would draw after each change to a graph that it holds.
    const graph = new Graph({ multi: true });
    for (const [id, dot] of chart.dots) {
      graph.addNode(id, {
        type: dot.isSpeck && chart.dots.size > MOST_CIRCLES ? "point" : "circle",
        x: dot.x,
        y: -dot.y,
        size: Math.max(1.6, dot.r * this.scale),
        color: colourOf(look, dot),
      });
    }
    const isDense = look.strokes.length > MOST_CURVES;
    for (const { from, to, colour, opacity, width } of look.strokes) {
      // Sigma blends premultiplied colours.
      const color = `rgba(${channels(colour).map((it) => Math.round(it * opacity))},${opacity})`;
      const type = !isDense ? "arrow" : opacity < FAINT ? "hairline" : "line";
      graph.addEdge(from.node.id, to.node.id, { type, color, size: width + FEATHER, curvature: EDGE_BEND });
    }
    this.sigma.setGraph(graph);
  }

  fit(inset: number): void {
    this.inset = inset;
    this.reframe();
    this.move({ x: 0.5, y: 0.5, ratio: 1 });
  }

  zoom(factor: number): void {
    this.move({ ratio: this.sigma.getCamera().ratio / factor });
  }

  /** By shares of the screen. */
  pan(right: number, down: number): void {
    const [width, height] = this.screen;
    this.move(this.sigma.viewportToFramedGraph({ x: width * (0.5 + right), y: height * (0.5 + down) }));
  }

  /** Brings a dot to the middle of what the inspector leaves free. */
  centre(dot: Dot, inspectorWidth: number): void {
    const { x, y } = this.lens().dot(dot);
    const [width, height] = this.screen;
    this.pan((x + inspectorWidth / 2) / width - 0.5, y / height - 0.5);
  }

  isInSight(dot: Dot, inspectorWidth: number): boolean {
    const { x, y } = this.lens().dot(dot);
    return x > 0 && y > 0 && x < this.screen[0] - inspectorWidth - 20 && y < this.screen[1];
  }

  /** All that is on the screen, from the ground up. */
  shapes(): Shape[] {
    if (!this.shown) return [];
    const { chart, look } = this.shown;
    const ground = { path: `M0 0H${this.screen[0]}V${this.screen[1]}H0Z`, fill: look.theme.ground };
    return [ground, ...[below, dotsAndEdges, above].flatMap((layer) => layer(chart, look, this.lens()))];
  }

  private move(state: { x?: number; y?: number; ratio?: number }): void {
    const camera = this.sigma.getCamera();
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches)
      void camera.animate(state, { duration: 220 });
    else {
      camera.setState(state);
      this.sigma.refresh();
    }
  }

  private reframe(): void {
    if (!this.shown) return;
    this.frame(this.shown.chart);
    this.show(this.shown.chart, this.shown.look);
  }

  /** A frame of our own, in the screen's proportions: Sigma's would shift whenever a dot came or went. */
  private frame(chart: Chart): void {
    const [width, height] = this.screen;
    const inset = this.inset < width / 2 ? this.inset : 0;
    const { left, top, right, bottom } = boxAround(
      chart.regions.length > 0 ? chart.regions : [{ x: 0, y: 0, r: 1 }],
    );
    const fits = [(width - inset - MARGIN.across) / (right - left), (height - MARGIN.down) / (bottom - top)];
    this.scale = Math.max(0.01, Math.min(...fits, LARGEST_SCALE));
    const span = (middle: number, pixels: number): [number, number] => [
      middle - pixels / this.scale / 2,
      middle + pixels / this.scale / 2,
    ];
    this.sigma.setCustomBBox({
      x: span((left + right + inset / this.scale) / 2, width),
      y: span(-(top + bottom) / 2 + 4 / this.scale, height),
    });
  }

  private lens(): Lens {
    const origin = this.sigma.graphToViewport({ x: 0, y: 0 });
    const zoom = (this.sigma.graphToViewport({ x: 1000, y: 0 }).x - origin.x) / 1000;
    const growth = this.sigma.scaleSize(1);
    const region = ({ x, y, r }: Circle): Circle => ({
      x: origin.x + x * zoom,
      y: origin.y + y * zoom,
      r: r * zoom,
    });
    const corner = this.sigma.getContainer().getBoundingClientRect();
    const covered = this.listener.covering().map((element): Box => {
      const { left, top, right, bottom } = element.getBoundingClientRect();
      return {
        left: left - corner.x,
        top: top - corner.y,
        right: right - corner.x,
        bottom: bottom - corner.y,
      };
    });
    const dot = (it: Dot): Circle => ({ ...region(it), r: Math.max(1.6, it.r * this.scale) * growth });
    return { screen: this.screen, covered, region, dot };
  }

  private paintScenery(): void {
    if (!this.shown) return;
    const [{ chart, look }, lens] = [this.shown, this.lens()];
    paint(this.canvases.below, lens.screen, devicePixelRatio, below(chart, look, lens));
    paint(this.canvases.above, lens.screen, devicePixelRatio, above(chart, look, lens));
  }
}
