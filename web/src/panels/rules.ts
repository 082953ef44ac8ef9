// The editor of the rules that fold small nodes into their users. Each change is saved at once.

import { messageOf, put, type Rule } from "../api.ts";
import { button, checkbox, dialog, fill, h, input, select, toggle } from "../dom.ts";
import type { Model } from "../model.ts";

const OPERATIONS = {
  non_exported: "is not exported",
  resource_kind: "is of the kind",
  less_equal_incoming: "has incoming edges ≤",
  less_equal_outgoing: "has outgoing edges ≤",
  less_equal_connections: "has edges in all ≤",
  less_equal_lines: "has lines ≤",
};

const INTRODUCTION =
  "A node that meets every condition of an active rule is folded into the nodes that refer to it, which inherit its edges. Rules apply to every view but the overview.";

export class RuleEditor {
  private readonly list = h("div");
  private readonly error = h("p", { class: "warning", role: "alert" });
  readonly element = dialog(
    "Rules",
    h("p", { class: "note" }, INTRODUCTION),
    this.list,
    this.error,
    button("Add a rule", () => this.add(), { class: "primary" }),
  );
  private readonly model: Model;
  private rules: Rule[] = [];
  private saving = Promise.resolve();

  constructor(model: Model) {
    this.model = model;
  }

  open(): void {
    this.rules = structuredClone(this.model.rules);
    this.error.textContent = this.model.trouble.rules;
    this.show();
    this.element.showModal();
  }

  private add(): void {
    let number = this.rules.length + 1;
    while (this.rules.some((rule) => rule.id === `rule-${number}`)) number++;
    const operations = [{ kind: "less_equal_lines", value: "3" }];
    this.rules.push({ id: `rule-${number}`, active: false, favorite: false, operations });
    this.changed();
  }

  private changed(): void {
    this.show();
    this.save();
  }

  /** One save at a time, so that the last change is the one that stays. */
  private save(): void {
    this.saving = this.saving.then(async () => {
      try {
        this.model.setRules(await put<Rule[]>("optimization-rules", this.rules));
        this.error.textContent = "";
      } catch (error) {
        this.error.textContent = messageOf(error);
      }
    });
  }

  private show(): void {
    const favouritesFirst = this.rules.toSorted(
      (one, other) => Number(other.favorite) - Number(one.favorite),
    );
    fill(this.list, ...favouritesFirst.map((rule) => this.card(rule)));
  }

  private card(rule: Rule): HTMLElement {
    const set = <T extends object>(target: T, change: Partial<T>, redraws = true): void => {
      Object.assign(target, change);
      if (redraws) this.show();
      this.save();
    };
    const remove = <T>(list: T[], item: T, name: string): HTMLElement =>
      button("×", () => list.splice(list.indexOf(item), 1) && this.changed(), {
        class: "icon",
        "aria-label": name,
      });
    const conditions = rule.operations.map((operation) => {
      const first = (kind: string): string => ({ non_exported: "", resource_kind: "function" })[kind] ?? "1";
      return h(
        "div",
        { class: "line" },
        select("Condition", operation.kind, OPERATIONS, (kind) =>
          set(operation, { kind, value: first(kind) }),
        ),
        operation.kind !== "non_exported" &&
          input("Value", operation.value, (value) => set(operation, { value }, false)),
        remove(rule.operations, operation, "Remove the condition"),
      );
    });
    const heading = h(
      "div",
      { class: "line" },
      checkbox("Active", rule.active, (active) => set(rule, { active })),
      input("Name", rule.id, (id) => set(rule, { id }, false), { class: "grow" }),
      toggle("★", rule.favorite, () => set(rule, { favorite: !rule.favorite }), {
        class: "icon star",
        "aria-label": "Favourite",
      }),
      remove(this.rules, rule, "Remove the rule"),
    );
    const add = (): void =>
      set(rule, { operations: [...rule.operations, { kind: "non_exported", value: "" }] });
    return h(
      "div",
      { class: "card", role: "group", "aria-label": rule.id },
      heading,
      ...conditions,
      button("Add a condition", add),
    );
  }
}
