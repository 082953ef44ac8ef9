// What the page knows, and keeps current as the reader moves and the files change.

import {
  details,
  type GraphReply,
  get,
  messageOf,
  newestOnly,
  type Overlay,
  type Rule,
  type Summary,
} from "./api.ts";
import { type Change, follow } from "./live.ts";
import { type Chart, chartOf } from "./map/chart.ts";
import { addressOf, graphRequest, home, lastOf, type Place, readPlace } from "./place.ts";

export interface Save extends Change {
  time: Date;
  /** How many more warnings stand than before it. */
  warnings: number;
}

/** `view`: a new chart. `live`: the same view, of a later revision. `reveal`: a node should be centred. */
export type News = "place" | "view" | "live" | "summary" | "overlay" | "trouble" | "reveal";

const SAVES_KEPT = 6;
/** More new nodes than this, as after a change of branch, get a new layout. */
const MOST_FITTED_IN = 60;

export class Model {
  place = readPlace();
  summary: Summary | undefined;
  chart: Chart | undefined;
  overlay: Overlay | undefined;
  rules: Rule[] = [];
  /** The newest first. */
  saves: Save[] = [];
  isLoading = true;
  /** Why the connection is down, why the view cannot be drawn, and why the rules cannot be read. */
  trouble = { connection: "", view: "", rules: "" };

  private readonly tell: (news: News) => void;
  private readonly aspect: () => number;
  private readonly newest = { chart: newestOnly(), overlay: newestOnly() };
  private requested = "";
  private drawn = "";
  private toReveal = "";
  /** Changes that came during a refresh, and share the next one. */
  private waiting: Change[] | undefined;

  constructor(tell: (news: News) => void, aspect: () => number) {
    this.tell = tell;
    this.aspect = aspect;
  }

  start(): void {
    addEventListener("popstate", () => this.arrive());
    follow({
      connected: () => {
        this.trouble.connection = "";
        this.tell("trouble");
        this.changed({ changed: [], removed: [] });
      },
      changed: (change) => this.changed(change),
      lost: (reason) => {
        this.trouble.connection = reason;
        this.tell("trouble");
      },
    });
  }

  get rootName(): string {
    return lastOf(this.summary?.root.replaceAll("\\", "/") ?? "");
  }

  readonly go = (change: Partial<Place>): void => {
    const address = addressOf({ ...this.place, ...change });
    if (address === addressOf(this.place)) return;
    history.pushState(null, "", address);
    this.arrive();
  };

  /** Selects a node and centres it, in another view if this one does not draw it. */
  readonly reveal = async (id: string): Promise<void> => {
    const node = this.chart?.dots.has(id)
      ? undefined
      : (await details(id, { tests: "true" }).catch(() => undefined))?.node;
    this.go(node ? home(node, this.place) : { node: id });
    if (this.isLoading) this.toReveal = id;
    else this.tell("reveal");
  };

  setRules(rules: Rule[]): void {
    this.rules = rules;
    this.arrive();
  }

  private arrive(): void {
    const before = this.place;
    this.place = readPlace();
    if (this.place.overlay !== before.overlay) {
      this.overlay = undefined;
      void this.loadOverlay();
    }
    if (this.summary && JSON.stringify(graphRequest(this.place, this.rules)) !== this.requested) {
      this.isLoading = true;
      void this.loadChart();
    }
    this.tell("place");
  }

  private changed(change: Change): void {
    if (this.waiting) this.waiting.push(change);
    else void this.refresh([change]);
  }

  private async refresh(first: Change[]): Promise<void> {
    for (let changes = first; changes.length > 0; changes = this.waiting) {
      this.waiting = [];
      try {
        const [summary] = await Promise.all([get<Summary>("summary"), this.loadRules()]);
        this.noteSave(changes, summary.warning_count - (this.summary?.warning_count ?? 0));
        this.summary = summary;
        this.tell("summary");
        void this.loadChart();
        void this.loadOverlay();
      } catch (error) {
        this.fail(error);
        // Mending the configuration may restore what it was before, which is no change to tell of.
        setTimeout(() => this.trouble.connection === "" && this.changed({ changed: [], removed: [] }), 1000);
      }
    }
    this.waiting = undefined;
  }

  private noteSave(changes: Change[], warnings: number): void {
    const all = (list: keyof Change): string[] => [...new Set(changes.flatMap((change) => change[list]))];
    const save = { changed: all("changed"), removed: all("removed"), time: new Date(), warnings };
    if (save.changed.length + save.removed.length > 0)
      this.saves = [save, ...this.saves].slice(0, SAVES_KEPT);
  }

  private async loadRules(): Promise<void> {
    try {
      [this.rules, this.trouble.rules] = [await get<Rule[]>("optimization-rules"), ""];
    } catch (error) {
      [this.rules, this.trouble.rules] = [[], messageOf(error)];
    }
  }

  private async loadChart(): Promise<void> {
    const [place, request] = [this.place, graphRequest(this.place, this.rules)];
    const key = JSON.stringify(request);
    this.requested = key;
    let earlier = key === this.drawn && this.chart?.dots.size ? this.chart.layout : undefined;
    const charted = get<GraphReply>(...request).then((reply) => {
      if (reply.nodes.filter((node) => !earlier?.dots.has(node.id)).length > MOST_FITTED_IN)
        earlier = undefined;
      return chartOf(reply, place, this.rootName, this.aspect(), earlier);
    });
    try {
      this.chart = await this.newest.chart(charted);
    } catch (error) {
      this.fail(error);
      return;
    }
    [this.drawn, this.isLoading, this.trouble.view] = [key, false, ""];
    this.tell(earlier ? "live" : "view");
    if (this.toReveal === this.place.node && this.toReveal !== "") this.tell("reveal");
    this.toReveal = "";
  }

  private async loadOverlay(): Promise<void> {
    const name = this.place.overlay;
    const failed = (error: unknown): Overlay => ({ note: messageOf(error), findings: [], truncated: false });
    this.overlay = await this.newest.overlay(
      name === "" ? Promise.resolve(undefined) : get<Overlay>(`overlay/${name}`).catch(failed),
    );
    this.tell("overlay");
  }

  private fail(error: unknown): void {
    [this.trouble.view, this.isLoading] = [messageOf(error), false];
    this.tell("trouble");
  }
}
