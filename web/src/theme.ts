// Light and dark. The map's colours are here, since WebGL and exported files cannot read a stylesheet.

export interface Theme {
  ground: string;
  ink: string;
  alarm: string;
  caution: string;
  fresh: string;
  /** One for each region. */
  hues: string[];
}

const LIGHT: Theme = {
  ground: "#fbfbfd",
  ink: "#1c2130",
  alarm: "#dc2640",
  caution: "#d97706",
  fresh: "#0a9b55",
  hues: "#4f63e6 #0d9c8c #e08a12 #a24ee0 #1b94d6 #d9519b #5fa32a #e0683a #7a6ff0 #a89412 #2f7d9c #b0617a #2f9e62 #8a7460".split(
    " ",
  ),
};

const DARK: Theme = {
  ground: "#0e1118",
  ink: "#e6e9f2",
  alarm: "#ff5468",
  caution: "#ffb547",
  fresh: "#4ade96",
  hues: "#7c8cff #2fd0bb #f7b24a #c489f7 #52bdf7 #f583bf #9bd45c #fb926a #aaa2ff #dcca54 #6fb1c9 #dd97ac #62d493 #bfa891".split(
    " ",
  ),
};

const STORED = "aracne.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function name(): string {
  return localStorage.getItem(STORED) ?? (systemIsDark.matches ? "dark" : "light");
}

/** Follows the system until the reader chooses. Also sets the page's own colours. */
export function currentTheme(): Theme {
  document.documentElement.dataset.theme = name();
  return name() === "dark" ? DARK : LIGHT;
}

export function switchTheme(): void {
  localStorage.setItem(STORED, name() === "dark" ? "light" : "dark");
}

export function onSystemThemeChange(listener: () => void): void {
  systemIsDark.addEventListener("change", listener);
}

export function hueOf(theme: Theme, region: number): string {
  return theme.hues[region % theme.hues.length] ?? theme.ink;
}

export function channels(colour: string): number[] {
  return [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
}

/** `share` of `colour`, and the rest of `base`. */
export function mix(colour: string, base: string, share: number): string {
  const key = `${colour} ${base} ${share}`;
  const known = mixtures.get(key);
  if (known) return known;
  const rest = channels(base);
  const mixed = channels(colour).map((it, index) =>
    Math.round(it * share + (rest[index] ?? 0) * (1 - share)),
  );
  const spelled = `#${mixed.map((it) => it.toString(16).padStart(2, "0")).join("")}`;
  mixtures.set(key, spelled);
  return spelled;
}

/** A few dozen serve thousands of dots. */
const mixtures = new Map<string, string>();
