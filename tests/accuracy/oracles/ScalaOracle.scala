// scalac's answers for the Scala files listed on standard input. `scala-oracle` builds and runs it.
//
// A call that its caller does not spell (a conversion, `apply`, a `for`) is only a `mention`.
import scala.tools.nsc.{Global, Settings}

object ScalaOracle {
  def json(value: Any): String = value match {
    case text: String => "\"" + text.replace("\\", "\\\\").replace("\"", "\\\"") + "\""
    case _ => String.valueOf(value)
  }

  def record(kind: String, fields: (String, Any)*): Unit =
    println((("record" -> kind) +: fields).map(it => json(it._1) + ":" + json(it._2)).mkString("{", ",", "}"))

  def main(arguments: Array[String]): Unit = {
    val settings = new Settings
    settings.processArgumentString("-usejavacp -nowarn -encoding UTF-8 -sourcepath . -Yrangepos -Ystop-after:typer")
    val global = new Global(settings)
    import global._
    val run = new Run
    Console.withOut(System.err)(run.compile(scala.io.Source.stdin.getLines().toList))
    val units = run.units.toList

    def isWritten(method: DefDef) = {
      val symbol = method.symbol
      method.pos.isOpaqueRange && !symbol.isSynthetic && !symbol.isAccessor && !symbol.isPrimaryConstructor
    }
    val methods = units.map(unit => unit -> unit.body.collect { case it: DefDef if isWritten(it) => it }).toMap
    def path(place: Position) = place.source.path.stripPrefix("./")
    def id(method: DefDef) = path(method.pos) + ":" + method.pos.point
    val ids = methods.values.flatten.map(method => method.symbol -> id(method)).toMap

    record("meta", "compiler" -> ("scalac " + scala.util.Properties.versionNumberString))
    for (unit <- units) {
      val (source, file) = (unit.source, unit.source.path.stripPrefix("./"))
      val text = new String(source.content)
      def line(offset: Int) = source.offsetToLine(offset) + 1
      def outermost(at: Int) = methods(unit).find(method => method.pos.start <= at && at < method.pos.end)

      def isSpelled(name: String, at: Int) = {
        val continues: Char => Boolean = if (name.last.isLetterOrDigit) _.isLetterOrDigit else _ == '='
        text.startsWith(name, at) && !continues(text(at + name.length)) || text.startsWith("`" + name, at)
      }
      def refer(method: Symbol, at: Int) = for (caller <- outermost(at).map(id)) {
        val name = method.name.decoded
        // The operators of numbers are the machine's, whatever stands in their classes' sources.
        val target = ids.get(method).filterNot(_ => definitions.isPrimitiveValueClass(method.owner))
        if (isSpelled(name, at))
          record("call", "path" -> file, "line" -> line(at), "name" -> name, "caller" -> caller,
            "target" -> target.getOrElse("external"))
        else target.foreach(target => record("mention", "caller" -> caller, "target" -> target))
      }

      record("file", "path" -> file)
      for (method <- methods(unit)) {
        val (place, outer) = (method.pos, outermost(method.pos.point).filter(_ ne method))
        record("decl", "id" -> id(method), "path" -> file, "name" -> method.name.decoded, "line" -> line(place.point),
          "start_line" -> line(place.start), "end_line" -> line(place.end - 1), "outer" -> outer.map(id).orNull,
          "constructor" -> method.symbol.isConstructor)
      }
      for (tree <- unit.body if tree.pos.isDefined) tree match {
        case _: Select | _: Ident if tree.symbol != null && tree.symbol.isMethod => refer(tree.symbol, tree.pos.point)
        // The typer has put a constant in the place of this call.
        case Literal(Constant(_: Type)) => refer(run.runDefinitions.Predef_classOf, tree.pos.start)
        case _ =>
      }
    }
  }
}
