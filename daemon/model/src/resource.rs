//! The kinds of node and edge, as users see them.

use serde::{Deserialize, Serialize};

macro_rules! spelled {
    ($(#[$doc:meta])* $name:ident { $($case:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum $name {
            $(#[serde(rename = $text)] $case,)*
        }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$case,)*];

            pub fn as_str(self) -> &'static str {
                match self {
                    $($name::$case => $text,)*
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str(self.as_str())
            }
        }
    };
}

spelled! {
    ResourceKind {
        Package = "package",
        File = "file",
        Function = "function",
        Method = "method",
        Struct = "struct",
        Interface = "interface",
        NamedType = "named_type",
        Variable = "variable",
        Dependency = "dependency",
        EnvVar = "env_var",
        ConfigKey = "config_key",
        Table = "table",
        Index = "index",
        ApiEndpoint = "api_endpoint",
        ApiSchema = "api_schema",
    }
}

impl ResourceKind {
    /// Reads a kind as users type it: in any case, or by a common other name.
    pub fn parse(text: &str) -> Option<ResourceKind> {
        match text.to_ascii_lowercase().as_str() {
            "type" | "class" => Some(ResourceKind::Struct),
            "namedtype" => Some(ResourceKind::NamedType),
            "var" => Some(ResourceKind::Variable),
            "env" => Some(ResourceKind::EnvVar),
            "route" | "endpoint" => Some(ResourceKind::ApiEndpoint),
            "dep" => Some(ResourceKind::Dependency),
            text => ResourceKind::ALL.iter().copied().find(|kind| kind.as_str() == text),
        }
    }

    /// See [`Kind::is_artifact`](crate::Kind::is_artifact).
    pub fn is_artifact(self) -> bool {
        self > ResourceKind::Dependency
    }

    /// The most characters that its description may have.
    pub fn description_budget(self) -> usize {
        match self {
            ResourceKind::Function | ResourceKind::Method => 120,
            ResourceKind::Variable | ResourceKind::Dependency => 80,
            _ => 100,
        }
    }
}

spelled! {
    EdgeKind {
        Calls = "calls",
        UsesFunction = "uses_function",
        UsesStruct = "uses_struct",
        UsesClass = "uses_class",
        UsesInterface = "uses_interface",
        UsesNamedType = "uses_named_type",
        UsesExtvar = "uses_extvar",
        UsesPackage = "uses_package",
        UsesDependency = "uses_dependency",
        Methods = "methods",
        Constructor = "constructor",
        Implements = "implements",
        ImplementedBy = "implemented_by",
        Inherits = "inherits",
        InheritedBy = "inherited_by",
        HasFile = "has_file",
        HasFunction = "has_function",
        HasStruct = "has_struct",
        HasClass = "has_class",
        HasInterface = "has_interface",
        HasNamedType = "has_named_type",
        HasExtvar = "has_extvar",
        ImportsPackage = "imports_package",
        ImportsModule = "imports_module",
        ImportsDependency = "imports_dependency",
        ConfigRef = "config_ref",
        HasResource = "has_resource",
    }
}

spelled! {
    /// `Resolved`: reached through scopes, imports and types. `Possible`: one of a few that fit.
    Confidence {
        Resolved = "resolved",
        Possible = "possible",
    }
}

spelled! {
    WarningKind {
        UseMissingNode = "use_missing_node",
        NodeRemoved = "node_removed",
        SignatureChanged = "signature_changed",
        InterfaceConflict = "interface_conflict",
    }
}

impl crate::Symbol {
    /// The kind that it has if it is a node.
    pub fn resource_kind(&self) -> ResourceKind {
        use crate::Kind;
        match self.kind {
            Kind::Module => ResourceKind::File,
            Kind::Class => ResourceKind::Struct,
            Kind::Interface => ResourceKind::Interface,
            Kind::Alias => ResourceKind::NamedType,
            Kind::Function | Kind::Lambda if self.is(crate::Flags::METHOD) => ResourceKind::Method,
            Kind::Function | Kind::Lambda => ResourceKind::Function,
            Kind::EnvVar => ResourceKind::EnvVar,
            Kind::ConfigKey => ResourceKind::ConfigKey,
            Kind::Table => ResourceKind::Table,
            Kind::Index => ResourceKind::Index,
            Kind::Endpoint => ResourceKind::ApiEndpoint,
            Kind::Schema => ResourceKind::ApiSchema,
            _ => ResourceKind::Variable,
        }
    }
}
