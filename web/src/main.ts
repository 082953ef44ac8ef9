// Puts the page together, and redraws the parts that each piece of news touches.

import { helpDialog, listenForKeys } from "./keys.ts";
import { Model, type News } from "./model.ts";
import { Bar } from "./panels/bar.ts";
import { Inspector } from "./panels/inspector.ts";
import { MapPanel } from "./panels/map.ts";
import { RuleEditor } from "./panels/rules.ts";
import { Settings } from "./panels/settings.ts";
import { Sidebar } from "./panels/sidebar.ts";
import { currentTheme, onSystemThemeChange, switchTheme } from "./theme.ts";

currentTheme();
const model = new Model(hear, (): number => map.aspect);
const inspector = new Inspector(model);
const map = new MapPanel(model, inspector.element);
const sidebar = new Sidebar(model, (region) => map.light(region));
const [rules, settings, help] = [new RuleEditor(model), new Settings(), helpDialog()];
const actions = {
  rules: (): void => rules.open(),
  settings: (): void => void settings.open(),
  help: (): void => help.showModal(),
  save: (format: "png" | "svg"): void => map.save(format),
  theme: (): void => {
    switchTheme();
    recolour();
  },
};
const bar = new Bar(model, actions);

function recolour(): void {
  map.draw();
  sidebar.showLegend();
}

function hear(news: News): void {
  const isAmong = (...kinds: News[]): boolean => kinds.includes(news);
  if (isAmong("place", "summary")) {
    bar.show();
    sidebar.showFilters();
  }
  if (isAmong("place", "summary", "overlay")) sidebar.showFindings();
  if (isAmong("view", "live")) sidebar.showLegend();
  if (isAmong("place", "summary", "view")) void inspector.show(news !== "place");
  map.hear(news);
}

document.body.append(bar.element, sidebar.element, map.element, rules.element, settings.element, help);
model.start();
bar.show();
onSystemThemeChange(recolour);
listenForKeys(model, map, { ...actions, search: () => bar.search.focus() });
