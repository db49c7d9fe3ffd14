import { Options } from '../programs/options.ts';
import { literal, textsOf, UNKNOWN } from '../shell/value.ts';
import type { ScriptFile } from './files.ts';
import type { Launch } from './launch.ts';
import { OTHER_LANGUAGE } from './shell-files.ts';

interface Recipe {
  readonly name: string;
  readonly file: string;
  readonly attributes: string;
  readonly parameters: readonly string[];
  /** Each with its arguments, as expressions. */
  readonly dependencies: readonly (readonly string[])[];
  readonly body: string[];
}

interface Justfile {
  readonly recipes: Map<string, Recipe>;
  /** Expressions, by name. */
  readonly variables: Map<string, string>;
  readonly aliases: Map<string, string>;
  readonly modules: Map<string, string | undefined>;
  readonly read: Set<string>;
}

const NAMES = ['justfile', 'Justfile', '.justfile', 'JUSTFILE'];
const RUNS_NOTHING =
  'n l s e h V dry-run list show summary dump evaluate variables fmt init edit choose groups help version';
const HEADING = /^@?([a-z_][\w-]*)((?:[^:'"]|'[^']*'|"[^"]*")*):(?!=)(.*)$/i;
const WORD = /(?:[^\s'"()]|'[^']*'|"[^"]*"|\([^()]*\))+/g;
const TERM = /\s*(?:'([^']*)'|"([^"]*)"|env(?:_var_or_default)?\([^,()]*,([^()]*)\)|([\w-]+(?:\(\))?))\s*([+/]|$|#.*)/y;
const MAX_NESTING = 32;
const MAX_HEADING = 2048;

export function runJust(launch: Launch): void {
  const options = new Options(launch.args, 'f d justfile working-directory shell color dotenv-path', true);
  if (options.has(RUNS_NOTHING)) return;
  const named = options.last('f justfile');
  const file = named ? launch.files.open(named.text, launch.folder()) : launch.files.nearest(NAMES, launch.folder());
  const folder = options.last('d working-directory');
  if (file) runFile(launch, file, folder ? launch.folder(folder) : file.folder, textsOf(options.operands));
}

function runFile(launch: Launch, file: ScriptFile, folder: string, words: string[]): void {
  const justfile: Justfile = {
    recipes: new Map(),
    variables: new Map(),
    aliases: new Map(),
    modules: new Map(),
    read: new Set(),
  };
  parse(launch, file, justfile);
  const { recipes, variables, aliases, modules } = justfile;
  const known = new Map([
    ['justfile_directory()', file.folder],
    ['invocation_directory()', launch.folder()],
    ['home_directory()', launch.scope.text('HOME')],
    ['just_executable()', 'just'],
  ]);
  while (/^[\w-]+=/.test(words[0] ?? '')) {
    const [name = '', ...value] = words.shift()?.split('=') ?? [];
    known.set(name, value.join('='));
  }

  /** Strings and variables, joined by `+` or `/`. Any other expression cannot be told. */
  const evaluate = (expression: string, own: ReadonlyMap<string, string>, nesting = 0): string => {
    let text = '';
    for (let position = 0; position < expression.length; ) {
      TERM.lastIndex = position;
      const [term, single, double, fallback, name = '', joint] = TERM.exec(expression) ?? [];
      if (!term || nesting > MAX_NESTING) return UNKNOWN;
      position += term.length;
      const value = single ?? double ?? own.get(name) ?? known.get(name);
      text +=
        (value ?? evaluate(fallback ?? variables.get(name) ?? '?', new Map(), nesting + 1)) +
        (joint === '/' ? '/' : '');
      launch.report.spend('work', 16 + term.length + text.length);
    }
    return text;
  };

  const done = new Set<string>();
  const run = (recipe: Recipe | undefined, args: readonly string[], nesting: number): void => {
    const key = [recipe?.name, ...args].join('\0');
    if (!recipe || done.has(key) || nesting > MAX_NESTING) return;
    done.add(key);
    const own = new Map<string, string>();
    for (const [index, parameter] of recipe.parameters.entries()) {
      const [, many, name = '', fallback = "''"] = /^([*+])?\$?([\w-]*)(?:=(.*))?/.exec(parameter) ?? [];
      own.set(name, (many ? args.slice(index).join(' ') : args[index]) || evaluate(fallback, own));
    }
    for (const [name = '', ...given] of recipe.dependencies) {
      run(
        recipes.get(name),
        given.map((expression) => evaluate(expression, own)),
        nesting + 1,
      );
    }
    const body = recipe.body.join('\n').replace(/\{\{([^{}\n]*)\}\}/g, (_, inside) => evaluate(inside, own));
    if (OTHER_LANGUAGE.test(body) || /script\((?!["'](ba|z)?sh)/.test(recipe.attributes)) return;
    const isWhole = body.startsWith('#!') || /\bscript\b/.test(recipe.attributes);
    const moved = /working-directory[:(] ?["']([^"']+)/.exec(recipe.attributes)?.[1];
    const script = {
      label: `${recipe.file} "${recipe.name}"`,
      folder: recipe.attributes.includes('no-cd')
        ? launch.folder()
        : moved
          ? launch.folder(literal(`${folder}/${moved}`))
          : folder,
      args: args.map((text) => literal(text)),
      variables: Object.fromEntries([...own].map(([name, text]) => [name, literal(text)])),
    };
    for (const text of isWhole ? [body] : body.split(/(?<!\\)\n/))
      launch.read({ ...script, text: text.replace(/^[@-]+/, '') });
  };

  const all = [...recipes.values()];
  if (words.length === 0) run(all.find(({ attributes }) => /[[ ]default[\],]/.test(attributes)) ?? all[0], [], 0);
  while (words.length > 0) {
    const [name = '', ...below] = words.shift()?.split('::') ?? [];
    if (modules.has(name)) {
      const places = [`${name}.just`, `${name}/mod.just`, `${name}/justfile`];
      const path = modules.get(name);
      const module = launch.files.first(path ? [path, `${path}/mod.just`, `${path}/justfile`] : places, file.folder);
      if (module) runFile(launch, module, module.folder, [...below, ...words]);
      return;
    }
    const recipe = recipes.get(aliases.get(name) ?? name);
    if (!recipe) return;
    const takesAll = recipe.parameters.some((parameter) => /^[*+]/.test(parameter));
    run(recipe, words.splice(0, takesAll ? words.length : recipe.parameters.length), 0);
  }
}

function parse(launch: Launch, file: ScriptFile | undefined, justfile: Justfile): void {
  if (!file || justfile.read.has(file.path)) return;
  justfile.read.add(file.path);
  launch.report.spend('work', 4 * file.text.length);
  let recipe: Recipe | undefined;
  let attributes = '';
  for (const written of file.text.split(/(?<!\\)\n/)) {
    if (/^(\s|$)/.test(written)) {
      if (written.trim() !== '') recipe?.body.push(written.trimStart());
      continue;
    }
    const line = written.slice(0, MAX_HEADING).replaceAll('\\\n', ' ');
    if (line.startsWith('[')) attributes += line;
    if (/^[#[]/.test(line)) continue;
    const [, keyword, variable, expression = ''] = /^(?:(export|alias) +)?([\w-]+)\s*:=(.*)/.exec(line) ?? [];
    const [, imported] = /^import\?? +["'](.+)["']/.exec(line) ?? [];
    const [, module, path] = /^mod\?? +([\w-]+)(?: +["'](.+)["'])?\s*(?:#|$)/.exec(line) ?? [];
    const [, name, parameters = '', needed = ''] = HEADING.exec(line) ?? [];
    recipe = undefined;
    if (variable) (keyword === 'alias' ? justfile.aliases : justfile.variables).set(variable, expression.trim());
    else if (imported) parse(launch, launch.files.open(imported, file.folder), justfile);
    else if (module) justfile.modules.set(module, path);
    else if (name) {
      const dependencies = wordsOf(needed.replace(/#.*/, '')).map((word) => wordsOf(word.replace(/^\((.*)\)$/, '$1')));
      recipe = { name, file: file.name, attributes, parameters: wordsOf(parameters), dependencies, body: [] };
      if (!(attributes.includes('[windows]') && justfile.recipes.has(name))) justfile.recipes.set(name, recipe);
    }
    attributes = '';
  }
}

function wordsOf(text: string): string[] {
  return text.match(WORD) ?? [];
}
