/*
 * The Wolfram Language text that is sent to a kernel. It keeps to what both
 * Wolfram's kernel and Mathics3 have, and prints the frames of frame.h.
 */
#include "mcp/wolfram/driver.h"

#include <string.h>

#include "common/utf8.h"

static const char for_all[] =
    "Begin[\"MathematicaMCP`\"];\n"
    "put[mark_, letter_, text_] := WriteString[\"stdout\", mark <> letter"
    " <> text];\n"
    "form[v_] := ToString[v, InputForm];\n"
    "plain[v_] := If[StringQ[v], v, ToString[v]];\n"
    "short[s_, n_] := If[StringLength[s] > n, StringTake[s, n], s];\n"
    /* Without this Wolfram's kernel quotes strings and Mathics3 indents. */
    "Unprotect[Print];\n"
    "Print[items___] := (WriteString[\"stdout\", StringJoin[Map[plain,"
    " {items}]] <> \"\\n\"]; Null);\n"
    "Protect[Print];\n"
    /* The kernel's own history holds our calls, not the user's results. */
    "previous = Null;\n"
    "Unprotect[Out];\n"
    "Out[] := previous;\n"
    "Out[-1] := previous;\n"
    "Out[-2] := $Failed;\n"
    "Protect[Out];\n"
    /* A function and a loop stop a stray Return[] and Break[]. */
    "single[v_] := v;\n"
    /* Mathics3 leaves code that is only a comment unread. */
    "single[HoldPattern[ToExpression[_String]]] := Null;\n"
    "single[v___] := HoldForm[Sequence[v]];\n"
    "parse[code_] := ToExpression[code];\n"
    "hold[code_] := (value = Null; Do[value = {Catch[single[parse[code]]]},"
    " {1}]; value = If[Length[value] === 1, First[value], Null]);\n"
    /* A finisher gives {status, kind, InputForm, data}. */
    "show[v_] := {previous = v; \"ok\", Which[StringQ[v], \"string\", "
    "IntegerQ[v] ||"
    " Head[v] === Real, \"number\", True, \"other\"], short[form[v],"
    " 100001], If[StringQ[v], short[v, 100001], \"\"]};\n"
    "data[s_] := {\"ok\", \"\", \"\", s};\n"
    "refuse[why_] := {\"refused\", \"\", \"\", why};\n"
    "bare[status_] := {status, \"\", \"\", \"\"};\n"
    "work[code_, finish_] := (quiet = \"1\"; Check[hold[code], quiet ="
    " \"0\"]; Which[value === $Failed, bare[\"failed\"], value === $Aborted,"
    " bare[\"aborted\"], True, finish[value]]);\n"
    "run[mark_, code_, finish_, seconds_] := (put[mark, \"O\", \"\"]; reply"
    " = CheckAbort[TimeConstrained[work[code, finish], seconds,"
    " bare[\"timeout\"]], bare[\"aborted\"]]; If[!MatchQ[reply, {_String,"
    " _String, _String, _String}], reply = bare[\"failed\"]]; put[mark,"
    " \"S\", reply[[1]]]; put[mark, \"Q\", plain[quiet]]; put[mark, \"K\","
    " reply[[2]]]; put[mark, \"F\", reply[[3]]]; put[mark, \"D\","
    " reply[[4]]]; put[mark, \"E\", \"\\n\"]; Null);\n"
    /* Looking a name up must neither create it nor evaluate it. */
    "SetAttributes[facts, HoldAll];\n"
    "facts[s_] := Association[\"Attributes\" -> Attributes[s], \"Context\""
    " -> Context[s], \"OptionsCount\" -> If[OwnValues[s] === {},"
    " Length[Options[s]], 0], \"Usage\" -> Replace[MessageName[s,"
    " \"usage\"], Except[_String] -> \"\"], \"Definition\" ->"
    " short[ToString[Definition[s]], 8000]];\n"
    "about[name_] := name -> If[Names[name] === {},"
    " Missing[\"UnknownSymbol\"], ToExpression[\"MathematicaMCP`facts[\" <>"
    " name <> \"]\"]];\n"
    "inform[names_] := Apply[Association, Map[about, names]];\n";

static const char for_wolfram[] =
    "$CharacterEncoding = \"UTF-8\";\n"
    "SetOptions[$Output, PageWidth -> Infinity];\n"
    "native[file_, format_, size_][v_] := If[StringQ[If[size ==="
    " {Automatic, Automatic}, Export[file, v, format], Export[file, v,"
    " format, ImageSize -> size]]], bare[\"ok\"], bare[\"failed\"]];\n";

static const char for_mathics[] =
    "$MaxLengthIntStringConversion = 0;\n"
    "txt[v_] := data[If[StringQ[v], v, form[v]]];\n"
    "tex[v_] := data[ToString[TeXForm[v]] <> \"\\n\"];\n"
    /* Strings travel as arrays of character codes: see table.h. */
    "codes[s_] := \"[\\\"s\\\",\" <> list[Map[ToString,"
    " ToCharacterCode[s]]] <> \"]\";\n"
    "list[{}] := \"[]\";\n"
    "list[items_] := \"[\" <> StringDrop[StringJoin[Map[\",\" <> # &,"
    " items]], 1] <> \"]\";\n"
    "rules[r_] := \"[\\\"o\\\",\" <> list[Map[list[{codes[plain[First[#]]],"
    " node[Last[#]]}] &, r]] <> \"]\";\n"
    "node[v_] := Which[StringQ[v], codes[v], IntegerQ[v], form[v],"
    " MatchQ[v, _Real | _Rational], \"[\\\"n\\\",\\\"\" <> form[N[v]] <>"
    " \"\\\"]\", v === True, \"true\", v === False, \"false\", v === Null,"
    " \"null\", Head[v] === Association, rules[Apply[List, v]], MatchQ[v,"
    " {__Rule}], rules[v], ListQ[v], \"[\\\"a\\\",\" <> list[Map[node, v]]"
    " <> \"]\", True, codes[form[v]]];\n"
    "tree[v_] := If[FreeQ[v, _Graphics | _Graphics3D | _Image],"
    " data[node[v]], refuse[\"a picture is not data; export it as png, svg"
    " or pdf\"]];\n"
    /* Mathics3 writes a placeholder for 3D, and dies on a grey PNG. */
    "picture[file_, format_][v_] := Which[!FreeQ[{v}, _Graphics3D],"
    " refuse[\"Mathics3 cannot draw 3D graphics; try DensityPlot\"], Head[v]"
    " === Graphics, Export[file, v, \"SVG\"]; data[\"svg\"], Head[v] ==="
    " Image && format === \"png\", Export[file, If[ImageChannels[v] < 3,"
    " Image[Map[Table[First[Flatten[{#}]], {3}] &, ImageData[v], {2}]], v],"
    " \"PNG\"]; data[\"png\"], True, refuse[\"Mathics3 draws only 2D"
    " Graphics, and an Image as png; for other values use txt, tex, csv or"
    " json\"]];\n";

void
driver_define(struct buf *out, bool mathics)
{
	buf_puts(out, for_all);
	buf_puts(out, mathics ? for_mathics : for_wolfram);
	buf_puts(out, "End[];\n");
}

void
driver_quote(struct buf *out, const char *text)
{
	buf_putc(out, '"');
	for (size_t left = strlen(text); left > 0;) {
		uint32_t code;
		size_t size = utf8_decode(text, left, &code);

		if (size == 0) {
			code = 0xFFFD;
			size = 1;
		}
		if (code == '"' || code == '\\')
			buf_printf(out, "\\%c", (char)code);
		else if (code == '\n')
			buf_puts(out, "\\n");
		else if (code > 0xFFFF)
			buf_printf(out, "\\|%06x", code);
		else if (code < ' ' || code > '~')
			buf_printf(out, "\\:%04x", code);
		else
			buf_putc(out, (char)code);
		text += size;
		left -= size;
	}
	buf_putc(out, '"');
}

void
driver_call(struct buf *out, const char *mark, const char *code,
            const char *finish, double seconds)
{
	buf_printf(out, DRIVER "run[\"%s\", ", mark);
	driver_quote(out, code);
	buf_printf(out, ", " DRIVER "%s, %.3f];\n", finish, seconds);
}
