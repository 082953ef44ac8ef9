// What gets described, and the providers that can write it. A key is sent once and never comes back.

import { type Config, get, messageOf, type Provider, put } from "../api.ts";
import { button, checkbox, dialog, field, fill, h, input, select, toggled } from "../dom.ts";

const KINDS = ["function", "method", "struct", "interface", "named_type", "variable", "file", "package"];
const FORMATS = {
  openai: "OpenAI",
  anthropic: "Anthropic",
  deepseek: "DeepSeek",
  gemini: "Gemini",
  xai: "xAI",
  ollama: "Ollama",
};

const TEMPLATES: Omit<Provider, "models">[] = [
  { name: "OpenAI", format: "openai", base_url: "https://api.openai.com/v1", api_key_env: "OPENAI_API_KEY" },
  {
    name: "Anthropic",
    format: "anthropic",
    base_url: "https://api.anthropic.com",
    api_key_env: "ANTHROPIC_API_KEY",
  },
  {
    name: "DeepSeek",
    format: "deepseek",
    base_url: "https://api.deepseek.com",
    api_key_env: "DEEPSEEK_API_KEY",
  },
  { name: "Custom", format: "openai", base_url: "http://localhost:11434/v1", api_key_env: "" },
];

export class Settings {
  private readonly described = h("section", { "aria-label": "Need Description" });
  private readonly saved = h("section", { "aria-label": "Provider Settings" });
  private readonly outcome = h("p", { class: "outcome", role: "status" });
  readonly element = dialog("Settings", this.described, this.saved, this.outcome);
  private providers: Provider[] = [];

  async open(): Promise<void> {
    this.element.showModal();
    await this.attempt("", async () => {
      const config = await get<Config>("config");
      this.showDescribed(config);
      this.showProviders(await get("providers"));
      if (config.config_error) throw new Error(config.config_error);
    });
  }

  private async attempt(success: string, work: () => Promise<void>): Promise<void> {
    this.outcome.textContent = "";
    const failure = await work().then(() => "", messageOf);
    this.outcome.textContent = failure || success;
    this.outcome.classList.toggle("warning", failure !== "");
  }

  private showDescribed({ descriptions, description_batch_size, description_model }: Config): void {
    let [kinds, batch] = [descriptions.kinds, description_batch_size];
    const choose = (kind: string): void => {
      kinds = toggled(kinds, kind);
    };
    const resize = (size: string): void => {
      batch = Number(size);
    };
    const writer = [descriptions.provider, descriptions.base_url, description_model]
      .filter(Boolean)
      .join(" · ");
    fill(
      this.described,
      h("h3", {}, "Need Description"),
      h(
        "p",
        { class: "note" },
        `The kinds that get a one-line description. ${descriptions.provider ? `Written by ${writer}.` : "No provider is in use."}`,
      ),
      h(
        "div",
        { class: "chips" },
        ...KINDS.map((kind) => checkbox(kind, kinds.includes(kind), () => choose(kind))),
      ),
      h(
        "div",
        { class: "line" },
        field("Batch size", input("Batch size", `${batch}`, resize, { type: "number", min: 1 })),
        button(
          "Save",
          () => this.configure("Saved.", { descriptions: { kinds }, description_batch_size: batch }),
          { class: "primary" },
        ),
      ),
    );
  }

  private configure(success: string, change: object): Promise<void> {
    return this.attempt(success, async () => this.showDescribed(await put("config", change)));
  }

  private showProviders(providers: Provider[]): void {
    this.providers = providers;
    const add = TEMPLATES.map((it) =>
      button(`Add ${it.name}`, () => this.showProviders([...providers, { ...it, models: [] }])),
    );
    const save = button("Save providers", () => this.attempt("Saved.", () => this.saveProviders()), {
      class: "primary",
    });
    fill(
      this.saved,
      h("h3", {}, "Provider Settings"),
      h(
        "p",
        { class: "note" },
        "Kept in your home folder, outside the repository. A key is never shown again, and is dropped if its address changes.",
      ),
      ...providers.map((provider) => this.card(provider)),
      h("div", { class: "line" }, ...add, save),
    );
  }

  private async saveProviders(): Promise<void> {
    this.showProviders(await put("providers", this.providers));
  }

  private card(provider: Provider): HTMLElement {
    const set = (change: Partial<Provider>): unknown => Object.assign(provider, change);
    const text = (label: string, key: "name" | "base_url" | "api_key_env"): HTMLElement =>
      field(
        label,
        input(label, provider[key], (value) => set({ [key]: value })),
      );
    const keyStyle = {
      type: "password",
      autocomplete: "off",
      placeholder: provider.has_key ? "saved" : "none",
    };
    const use = (): Promise<void> =>
      this.attempt("In use. Run “arac trust” in the repository to allow it.", async () => {
        await this.saveProviders();
        const descriptions = {
          provider: provider.format,
          base_url: provider.base_url,
          api_key_env: provider.api_key_env,
        };
        this.showDescribed(await put("config", { descriptions, description_model: provider.models[0] }));
      });
    const forget = (): unknown =>
      set({ api_key: "" }) && this.attempt("The key is gone.", () => this.saveProviders());
    return h(
      "div",
      { class: "card grid", role: "group", "aria-label": provider.name },
      text("Name", "name"),
      field(
        "Wire format",
        select("Wire format", provider.format, FORMATS, (format) => set({ format })),
      ),
      text("Base URL", "base_url"),
      field(
        "Models",
        input(
          "Models",
          provider.models.join(", "),
          (list) => set({ models: list.split(/[\s,]+/).filter(Boolean) }),
          { placeholder: "the first is used" },
        ),
      ),
      text("Key variable", "api_key_env"),
      field(
        "Key",
        input("Key", provider.api_key ?? "", (api_key) => set({ api_key }), keyStyle),
      ),
      h(
        "div",
        { class: "line" },
        button("Use for descriptions", use),
        provider.has_key === true && button("Forget the key", forget),
        button("Remove", () => this.showProviders(this.providers.filter((it) => it !== provider))),
      ),
    );
  }
}
