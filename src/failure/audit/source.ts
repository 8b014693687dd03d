const HASH_COMMENTS = /(?:\.(?:py|sh|bash|rb|pl|ya?ml|toml|cfg|ini|mk)|(?:^|\/)(?:Makefile|[^./]+))$/;
const ONE_LINE_STRING = String.raw`"(?:[^"\\\n]|\\.){0,4000}"|'(?:[^'\\\n]|\\.){0,4000}'`;
const C_LIKE = new RegExp(
  String.raw`(//.*|/\*[^]*?(?:\*/|$))|"""[^]*?(?:"""|$)|\x60[^\x60]*\x60|${ONE_LINE_STRING}|(?<=[(,=] ?)/(?:[^/\\\n]|\\.){1,200}/`,
  'g',
);
const SCRIPT_LIKE = new RegExp(
  String.raw`((?<!\S)#.*)|"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|${ONE_LINE_STRING}`,
  'g',
);

export const RUST_DOC_TEST = /\/\/[/!] ?```.*\n(?:[ \t]*\/\/[/!].*\n){0,500}?[ \t]*\/\/[/!] ?```/g;
export const SHORT_STRING = /(['"`])(.{0,200}?)\1/g;

/** Two views of a source file, in which every character keeps its position. */
export interface Source {
  /** Without comments. */
  code: string;
  /** Without comments and the contents of strings. */
  structure: string;
  /** Blocks are made by indentation, not braces. */
  isIndented: boolean;
}

export function parseSource(path: string, content: string | null): Source {
  const plain = (content ?? '').replace(/^\ufeff/, '').replaceAll('\r\n', '\n');
  // An example in Rust's documentation is a test, not a comment.
  const text = path.endsWith('.rs')
    ? plain.replace(RUST_DOC_TEST, (example) => example.replace(/\/\/[/!]|```/g, '   '))
    : plain;
  const isIndented = HASH_COMMENTS.test(path);
  const lexer = isIndented ? SCRIPT_LIKE : C_LIKE;
  const blank = (part: string): string => part.replace(/[^\n]/g, ' ');
  return {
    code: text.replace(lexer, (token, comment) => (comment ? blank(token) : token)),
    structure: text.replace(lexer, (token, comment) =>
      comment ? blank(token) : `"${blank(token.slice(1, -1))}"`,
    ),
    isIndented,
  };
}

/** Words and numbers, with the punctuation and unusual spaces that make values differ. */
export function tokensOf(text: string): string[] {
  const decoded = text.replace(/\\u([\da-f]{4})/gi, (_, hex: string) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  return decoded.match(/(?:(?<![\w)\]-])-)?\d+(?:[.,]\d+)*|[\p{L}_$]+|[^\x00-\x7f]/gu) ?? [];
}

export function stringsIn(text: string): string[] {
  return [...text.matchAll(SHORT_STRING)].map((match) => match[2] ?? '');
}

/** The position just after the bracket that closes the one at `open`. */
export function closingOf(structure: string, open: number): number {
  let depth = 0;
  for (let at = open; at < structure.length; at++) {
    const character = structure.charAt(at);
    if ('([{'.includes(character)) depth++;
    else if (')]}'.includes(character) && --depth === 0) return at + 1;
  }
  return structure.length;
}

/** Code as it compares after a change of layout, quotes or trailing commas. */
export function compact(code: string): string {
  return code
    .replace(/\s+/g, '')
    .replace(/['`]/g, '"')
    .replace(/,(?=[)\]}])|;$/g, '');
}
