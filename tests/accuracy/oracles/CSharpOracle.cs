// Roslyn's answers for the C# files listed on standard input. `csharp-oracle` builds and runs it.
using System;
using System.IO;
using System.Linq;
using System.Text.Json;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var options = new CSharpParseOptions(LanguageVersion.Preview);
var paths = Console.In.ReadToEnd().Split('\n', StringSplitOptions.RemoveEmptyEntries);
var trees = paths.Select(path => CSharpSyntaxTree.ParseText(File.ReadAllText(path), options, path)).ToList();
var framework = Directory.GetFiles(args[0], "*.dll").Select(path => MetadataReference.CreateFromFile(path));
var settings = new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true);
var compilation = CSharpCompilation.Create("project", trees, framework, settings);

Print(new { record = "meta", compiler = $"Roslyn {typeof(CSharpCompilation).Assembly.GetName().Version}" });
foreach (var tree in trees)
{
    Print(new { record = "file", path = tree.FilePath });
    var model = compilation.GetSemanticModel(tree);
    foreach (var node in tree.GetRoot().DescendantNodes())
    {
        if (IsDeclaration(node))
        {
            Declare(node, model.GetDeclaredSymbol(node));
        }
        else if (node is InvocationExpressionSyntax call && CalledName(call.Expression) is { } name)
        {
            var symbol = model.GetSymbolInfo(call).Symbol as IMethodSymbol;
            var target = symbol is null ? "unknown" : Target(symbol) ?? "external";
            var line = Lines(name).StartLinePosition.Line + 1;
            Print(new { record = "call", path = tree.FilePath, line, name = name.Identifier.Text, caller = Caller(node), target });
        }
        else if (node is SimpleNameSyntax && Caller(node) is { } caller)
        {
            if (model.GetSymbolInfo(node).Symbol is IPropertySymbol property && Target(property) is { } target)
            {
                Print(new { record = "mention", caller, target });
            }
        }
    }
}

static bool IsDeclaration(SyntaxNode node) => node is BaseMethodDeclarationSyntax or BasePropertyDeclarationSyntax;

static FileLinePositionSpan Lines(SyntaxNode node) => node.GetLocation().GetLineSpan();

static string Id(SyntaxNode node) => $"{node.SyntaxTree.FilePath}:{node.SpanStart}";

static string Caller(SyntaxNode node) => node.Ancestors().Where(IsDeclaration).Select(Id).FirstOrDefault();

static SimpleNameSyntax CalledName(ExpressionSyntax callee) => callee switch
{
    MemberAccessExpressionSyntax access => access.Name,
    MemberBindingExpressionSyntax binding => binding.Name,
    _ => callee as SimpleNameSyntax,
};

static string Target(ISymbol symbol)
{
    var declared = ((symbol as IMethodSymbol)?.ReducedFrom ?? symbol).OriginalDefinition;
    return declared.DeclaringSyntaxReferences.Select(it => it.GetSyntax()).Where(IsDeclaration).Select(Id).FirstOrDefault();
}

static void Declare(SyntaxNode node, ISymbol symbol) => Print(new
{
    record = "decl",
    id = Id(node),
    path = node.SyntaxTree.FilePath,
    name = symbol.Name.Split('.').Last(),
    line = symbol.Locations[0].GetLineSpan().StartLinePosition.Line + 1,
    start_line = Lines(node).StartLinePosition.Line + 1,
    end_line = Lines(node).EndLinePosition.Line + 1,
    constructor = node is ConstructorDeclarationSyntax,
});

static void Print(object record) => Console.WriteLine(JsonSerializer.Serialize(record));
