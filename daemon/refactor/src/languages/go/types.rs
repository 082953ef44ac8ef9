//! Go's types, where they follow from what is written.

use aracne_model::Kind;

use crate::code::types::{Meaning, Spelled, Types};
use crate::code::{Doc, Node, Walk, is_among, text};

const BASIC: &str = "bool string byte rune int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr float32 float64 \
    complex64 complex128 error any";
const LITERALS: [(&str, &str); 5] = [
    ("int", "int_literal"),
    ("float64", "float_literal"),
    ("rune", "rune_literal"),
    ("string", "interpreted_string_literal raw_string_literal"),
    ("bool", "true false"),
];
/// Functions of the standard library, by their results.
const LIBRARY: [(&str, &str); 20] = [
    (
        "int",
        "len cap copy strings.Index strings.IndexByte strings.LastIndex strings.Count bytes.Index bytes.IndexByte",
    ),
    (
        "string",
        "fmt.Sprintf fmt.Sprint fmt.Sprintln strconv.Itoa strconv.Quote strings.Join strings.ToLower strings.ToUpper \
        strings.TrimSpace strings.Trim strings.TrimPrefix strings.TrimSuffix strings.Replace strings.ReplaceAll strings.Repeat \
        path.Join path.Clean filepath.Join os.Getenv",
    ),
    (
        "bool",
        "strings.HasPrefix strings.HasSuffix strings.Contains strings.EqualFold bytes.Equal errors.Is errors.As",
    ),
    ("error", "errors.New fmt.Errorf json.Unmarshal"),
    ("[]string", "strings.Split strings.SplitN strings.Fields"),
    ("(int, error)", "strconv.Atoi"),
    ("(int64, error)", "strconv.ParseInt io.Copy"),
    ("([]byte, error)", "json.Marshal io.ReadAll os.ReadFile ioutil.ReadAll ioutil.ReadFile"),
    ("(*os.File, error)", "os.Open os.Create os.OpenFile"),
    ("(*http.Request, error)", "http.NewRequest http.NewRequestWithContext"),
    ("(*url.URL, error)", "url.Parse"),
    ("*httptest.ResponseRecorder", "httptest.NewRecorder"),
    ("*httptest.Server", "httptest.NewServer"),
    ("*bytes.Buffer", "bytes.NewBuffer bytes.NewBufferString"),
    ("*regexp.Regexp", "regexp.MustCompile"),
    ("context.Context", "context.Background context.TODO context.WithValue"),
    ("reflect.Value", "reflect.ValueOf"),
    ("reflect.Type", "reflect.TypeOf"),
    ("time.Time", "time.Now"),
    ("time.Duration", "time.Since"),
];

/// The types of a function's results, without their names.
pub(super) fn results(written: &str) -> Vec<String> {
    let Some(list) = written.strip_prefix('(').and_then(|it| it.strip_suffix(')')) else {
        return vec![written.to_owned()];
    };
    let parts: Vec<&str> = text::split_outside(list, b',').into_iter().filter(|it| !it.is_empty()).collect();
    fn after_name(part: &str) -> Option<&str> {
        let (name, ty) = part.split_once(' ')?;
        (name.bytes().all(text::is_word_byte) && !is_among(name, "chan func struct interface"))
            .then_some(ty.trim())
    }
    let shared =
        |index: usize| parts[index..].iter().find_map(|it| after_name(it)).unwrap_or(parts[index]).to_owned();
    (0..parts.len()).map(shared).collect()
}

pub(super) fn one<'a>(types: &Types<'_, 'a>, doc: Doc<'a>, node: Node<'a>) -> Option<Spelled<'a>> {
    types.of(doc, node)?.map(|it| Some(results(it)).filter(|all| all.len() == 1)?.pop())
}

/// What one of the project's named types is defined as.
fn underlying<'a>(types: &Types<'_, 'a>, ty: Spelled<'a>) -> Option<Spelled<'a>> {
    let Meaning::Project(decl) = types.meaning(ty.file, &ty.text) else { return Some(ty) };
    let doc = types.scene.doc(decl.file).ok()?;
    Spelled::written(doc, doc.node_at(decl.symbol().at).parent()?.field("type")?)
}

/// Whether it is a struct or an array. Nothing if we cannot tell.
pub(super) fn holds_its_parts<'a>(types: &Types<'_, 'a>, ty: &Spelled<'a>) -> Option<bool> {
    let ty = underlying(types, ty.clone())?.text;
    let refers = is_among(&ty, BASIC)
        || ["*", "[]", "map[", "chan ", "<-", "func(", "interface"].iter().any(|it| ty.starts_with(it));
    let holds = ty.starts_with('[')
        || ty.starts_with("struct")
        || is_among(&ty, "bytes.Buffer strings.Builder sync.WaitGroup sync.Mutex sync.RWMutex sync.Once");
    (refers || holds).then_some(!refers)
}

/// The key and the element.
fn parts(ty: &str) -> Option<[&str; 2]> {
    let close = ty.find(']').filter(|&at| ty[..at].matches('[').count() == 1)?;
    match ty.strip_prefix("map[") {
        Some(_) => Some([&ty[4..close], &ty[close + 1..]]),
        None => ty.starts_with('[').then(|| ["int", &ty[close + 1..]]),
    }
}

pub(super) fn of_expression<'a>(types: &Types<'_, 'a>, doc: Doc<'a>, node: Node<'a>) -> Option<Spelled<'a>> {
    let of = |field: &str| one(types, doc, node.either(field)?);
    let operator = node.field("operator").map(|it| it.kind()).unwrap_or_default();
    match node.kind() {
        "composite_literal" | "type_assertion_expression" | "type_conversion_expression" => {
            Spelled::written(doc, node.field("type")?).filter(|it| !it.text.starts_with("[...]"))
        }
        "func_literal" => {
            Spelled::new(doc, doc.spelled(text::span(node.start(), node.field("body")?.start())).trim())
        }
        "unary_expression" if operator == "&" => of("operand")?.map(|it| Some(format!("*{it}"))),
        "unary_expression" if operator == "*" => {
            of("operand")?.map(|it| Some(it.strip_prefix('*')?.to_owned()))
        }
        "unary_expression" if operator != "<-" => of("operand"),
        "binary_expression" if is_among(operator, "== != < > <= >= && ||") => Spelled::new(doc, "bool"),
        "binary_expression" => {
            // A constant takes the type of the other side.
            let is_constant = |it: Node<'a>| {
                it.bare().is_a(doc.kinds.constants)
                    || types
                        .declaration(doc, it.bare())
                        .is_some_and(|it| it.symbol().is(aracne_model::Flags::CONSTANT))
            };
            if node.field("left").is_some_and(is_constant) && !is_among(operator, "<< >>") {
                of("right")
            } else {
                of("left")
            }
        }
        "slice_expression" => of("operand").filter(|it| it.text.starts_with("[]") || it.text == "string"),
        "index_expression" => underlying(types, of("operand")?)?
            .map(|it| Some(if it == "string" { "byte" } else { parts(it)?[1] }.to_owned())),
        "call_expression" => {
            let (callee, first) = (node.field("function")?, node.field("arguments")?.first_child());
            match (&*callee.text(), types.declaration(doc, node).map(|it| it.symbol().kind)) {
                (name, Some(Kind::Alias | Kind::Class | Kind::Interface)) => Spelled::new(doc, name),
                (_, Some(_)) => None,
                ("make", _) => Spelled::written(doc, first?),
                ("new", _) => Spelled::new(doc, format!("*{}", first?.text())),
                ("append", _) => one(types, doc, first?),
                (name, _) if is_among(name, BASIC) => Spelled::new(doc, name),
                (name, _) => Spelled::new(doc, LIBRARY.iter().find(|it| is_among(name, it.1))?.0),
            }
        }
        _ => Spelled::new(doc, LITERALS.iter().find(|it| node.is_a(it.1))?.0),
    }
}

pub(super) fn of_variable<'a>(types: &Types<'_, 'a>, doc: Doc<'a>, name: Node<'a>) -> Option<Spelled<'a>> {
    let list = name.parent()?;
    if let Some(written) = list.field("type") {
        return Spelled::written(doc, written)?.map(|it| {
            Some(if list.is_a("variadic_parameter_declaration") { format!("[]{it}") } else { it.to_owned() })
        });
    }
    let holder = if list.is_a("expression_list") { list.parent()? } else { list };
    let (index, values) = (list.children().position(|it| it == name)?, holder.either("right value")?);
    if holder.is_a("range_clause") {
        let ranged = underlying(types, one(types, doc, values)?)?;
        return ranged.map(|it| {
            Some(if it == "string" { ["int", "rune"] } else { parts(it)? }.get(index)?.to_string())
        });
    }
    let only = Some(values.bare())
        .filter(|it| !it.is_a("expression_list") && holder.is_a("short_var_declaration var_spec const_spec"));
    match only {
        Some(value) if index == 1 && !value.is_a(doc.kinds.calls) => Spelled::new(doc, "bool"),
        Some(value) => types.of(doc, value)?.map(|it| results(it).get(index).cloned()),
        None => one(types, doc, values.children().nth(index).filter(|_| values.is_a("expression_list"))?),
    }
}
