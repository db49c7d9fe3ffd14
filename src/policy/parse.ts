import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  visit,
} from 'yaml';
import type * as z from 'zod';
import { messageOf, UserError } from '../shared/errors.ts';
import { type KeyPath, type Lines, locate } from './positions.ts';
import { type PolicyDocument, policySchema } from './schema.ts';

export interface ParsedPolicy {
  readonly document: PolicyDocument;
  /** The same, with its values as the user spelled them. */
  readonly written: unknown;
  readonly lines: Lines;
}

const KINDS: Readonly<Record<string, string>> = {
  string: 'text (put it in quotes)',
  object: 'keys and values',
  record: 'keys and values',
  array: 'a list',
  boolean: 'true or false',
  number: 'a number',
  int: 'a whole number',
};

/** YAML's own words for these slips do not say what to do. */
const SYNTAX_ADVICE: Readonly<Record<string, string>> = {
  TAB_AS_INDENT: 'YAML does not allow tabs as indentation. Use spaces.',
  BAD_DQ_ESCAPE: 'in double quotes a backslash starts an escape. Use single quotes.',
  DUPLICATE_KEY: 'this key is given twice.',
  MULTIPLE_DOCS: 'a policy is one YAML document. Remove the "---" between them.',
};

const PROSE_KEYS = ['message', 'description'];
const BARE_STAR = 'a pattern that starts with * needs quotes.';
const ODD_SPACE = 'there is a no-break space here, as in text copied from a web page. Use plain spaces.';
const LINE_ADVICE: readonly (readonly [sign: RegExp, advice: string])[] = [
  [/^\s*```/, 'this is the fence of a Markdown code block. Remove it.'],
  [/\u00a0/, ODD_SPACE],
  [/(^|[-:,[{])\s*\*/, BARE_STAR],
];

/** Throws a UserError that names file, line and cause. */
export function parsePolicy(file: string, text: string): ParsedPolicy {
  const lineCounter = new LineCounter();
  const source = (file.endsWith('.json') ? withoutComments(text) : text).replace(/\r\n?/g, '\n');
  const tree = parseDocument(source, { lineCounter, merge: true, prettyErrors: false });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line || 1;
  const position = (offset: number): string => `${file}:${lineAt(offset)}`;

  const [slip] = [...tree.errors, ...tree.warnings];
  if (slip) {
    rejectUnspacedKeys(tree, source, position);
    const line = source.split('\n')[lineCounter.linePos(slip.pos[0]).line - 1] ?? '';
    const unquoted = line.replace(/"[^"]*"|'[^']*'/g, '');
    const cause = SYNTAX_ADVICE[slip.code] ?? LINE_ADVICE.find(([sign]) => sign.test(unquoted))?.[1] ?? slip.message;
    throw new UserError(`${position(slip.pos[0])}: ${cause}`);
  }
  rejectMisreadings(tree, position);
  const written = toValue(tree, file) ?? {};
  const parsed = policySchema.safeParse(written, { error: describeWrongKind });
  const lines = linesOf(tree.contents, tree.contents, lineAt);
  if (parsed.success) return { document: parsed.data, written, lines };
  // A misspelt key also makes the right one missing, and the misspelling is the news.
  const problems = parsed.error.issues.map((issue) => innermost(issue, []));
  const { path, message } = problems.find((problem) => problem.isUnknownKey) ?? (problems[0] as Problem);
  const blamed = tree.getIn(path, true);
  if (message === `expected ${KINDS.object}` && isNode(blamed)) rejectUnspacedKeys(blamed, source, position);
  throw new UserError(`${locate(file, lines, path)}: ${path.length > 0 ? `${path.join('.')}: ` : ''}${message}`);
}

/** Valid YAML that cannot mean what it says: a pattern written so would match nothing, and nobody would know. */
function rejectMisreadings(tree: Document, position: (offset: number) => string): void {
  const anchors = new Set<string | undefined>();
  visit(tree, {
    Node(key, node, parents) {
      const problem = (cause: string): UserError => new UserError(`${position(node.range?.[0] ?? 0)}: ${cause}`);
      if (isAlias(node) && !anchors.has(node.source)) throw problem(`"${node.source}" is no anchor, and ${BARE_STAR}`);
      anchors.add(node.anchor);
      if (!isScalar(node) || node.type !== 'PLAIN' || typeof node.value !== 'string') return;
      const parent = parents.at(-1);
      if (key === 'value' && isPair(parent) && PROSE_KEYS.includes(String(parent.key))) return;
      if (/^[“”‘’„]/.test(node.value)) throw problem('these are typographic quotes. Use plain ones.');
      if (/^\u00a0|\u00a0$|:\u00a0/.test(node.value)) throw problem(ODD_SPACE);
    },
  });
}

/** YAML takes `mode:protect` for plain text, and stumbles only on what follows, or not at all. */
function rejectUnspacedKeys(within: Document | Node, source: string, position: (offset: number) => string): void {
  visit(within, {
    Scalar(role, { type, range }, parents) {
      const parent = parents.at(-1);
      // In a list or after a key on its line, `server:tool` is text as it should be.
      if (type !== 'PLAIN' || !range || typeof role === 'number') return;
      if (role === 'value' && isPair(parent) && isNode(parent.key))
        if (!source.slice(parent.key.range?.[0], range[0]).includes('\n')) return;
      const lineEnd = source.indexOf('\n', range[0]);
      const rest = source.slice(range[0], lineEnd === -1 ? undefined : lineEnd).replace(/\s#.*/, '');
      const [, key] = /^([\w-]+):(?!\/\/)\S/.exec(rest) ?? [];
      if (key && !/:(\s|$)/.test(rest)) throw new UserError(`${position(range[0])}: put a space after "${key}:".`);
    },
  });
}

function toValue(tree: Document, file: string): unknown {
  try {
    return tree.toJS();
  } catch (error) {
    throw new UserError(`${file}: ${messageOf(error)}.`);
  }
}

/** Keeps line breaks, so that positions stay true. */
export function withoutComments(json: string): string {
  return json.replace(/"(?:[^"\\\n]|\\.)*"?|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g, (found) =>
    found.startsWith('"') ? found : found.replace(/./g, ' '),
  );
}

function describeWrongKind(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'invalid_type') return undefined;
  const expected = KINDS[issue.expected] ?? issue.expected;
  return issue.input === undefined || issue.input === null ? 'a value is missing' : `expected ${expected}`;
}

interface Problem {
  readonly path: KeyPath;
  readonly message: string;
  readonly isUnknownKey: boolean;
}

/** Of the forms that a value may take, blames the one that the user was writing. */
function innermost(issue: z.core.$ZodIssue, outer: KeyPath): Problem {
  const path = [...outer, ...issue.path];
  if (issue.code === 'unrecognized_keys') {
    return { path: [...path, ...issue.keys.slice(0, 1)], message: issue.message, isUnknownKey: true };
  }
  const attempts = issue.code === 'invalid_union' ? issue.errors.flatMap((issues) => issues.slice(0, 1)) : [];
  const meant =
    attempts.find((attempt) => attempt.code !== 'invalid_type' || attempt.path.length > 0) ?? attempts.at(-1);
  return meant ? innermost(meant, path) : { path, message: issue.message, isUnknownKey: false };
}

/** A member stands where its key does. What an alias brings in stands where the alias does. */
function linesOf(node: unknown, anchor: unknown, lineAt: (offset: number) => number): Lines {
  const line = lineAt(isNode(anchor) ? (anchor.range?.[0] ?? 0) : 0);
  if (isSeq(node))
    return { line, below: Object.fromEntries(node.items.map((item, index) => [index, linesOf(item, item, lineAt)])) };
  if (!isMap(node)) return { line };
  return {
    line,
    below: Object.fromEntries(node.items.map(({ key, value }) => [String(key), linesOf(value, key, lineAt)])),
  };
}
