//! The `descriptions` section: what gets a written description, and from which model.

use serde::{Deserialize, Deserializer, de};

use super::{DESCRIBED_KINDS, ResourceKind, choice, section};

section! {
    Descriptions {
        /// What gets described. Never empty: `[]` in the file means the default.
        #[serde(deserialize_with = "kinds_or_default")]
        kinds: Vec<ResourceKind> = DESCRIBED_KINDS.to_vec(),
        /// Neighbours' descriptions sent as samples of style.
        style_exemplars: u32 = 1,
        include_not_visible: bool = false,
        #[serde(deserialize_with = "unset_if_blank")]
        provider: Option<Provider> = None,
        #[serde(deserialize_with = "unset_if_blank")]
        base_url: Option<String> = None,
        #[serde(deserialize_with = "unset_if_blank")]
        api_key_env: Option<String> = None,
        #[serde(deserialize_with = "unset_if_blank")]
        cli_provider_command: Option<String> = None,
        #[serde(deserialize_with = "switch_or_section")]
        lazy: Lazy = Lazy::default(),
    }
}

choice! {
    /// A model's wire format, or a command to run.
    Provider { Anthropic, Openai, Deepseek, Gemini, Xai, Ollama, Cli, }
}

section! {
    /// Describing what an answer is about to name. The file may hold just `true` or `false`.
    Lazy {
        enabled: bool = true,
        /// 0 lifts the cap.
        max_nodes: u32 = 40,
        /// 0 lifts the limit.
        timeout_seconds: u32 = 8,
        batch_size: u32 = 5,
        parallel: u32 = 4,
    }
}

fn kinds_or_default<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<ResourceKind>, D::Error> {
    let kinds = Vec::deserialize(input)?;
    Ok(if kinds.is_empty() { DESCRIBED_KINDS.to_vec() } else { kinds })
}

pub(super) fn unset_if_blank<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    input: D,
) -> Result<Option<T>, D::Error> {
    let text = Option::<String>::deserialize(input)?.filter(|text| !text.trim().is_empty());
    text.map(|text| T::deserialize(de::value::StringDeserializer::new(text))).transpose()
}

fn switch_or_section<'de, D: Deserializer<'de>>(input: D) -> Result<Lazy, D::Error> {
    struct Either;

    impl<'de> de::Visitor<'de> for Either {
        type Value = Lazy;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("true, false or an object")
        }

        fn visit_bool<E>(self, enabled: bool) -> Result<Lazy, E> {
            Ok(Lazy { enabled, ..Lazy::default() })
        }

        fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Lazy, A::Error> {
            Lazy::deserialize(de::value::MapAccessDeserializer::new(map))
        }
    }

    input.deserialize_any(Either)
}
