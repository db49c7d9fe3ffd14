import { at } from '../shared/json.ts';
import type { Role } from '../shared/types.ts';
import { wordSet, wordsOf } from '../shared/words.ts';
import { isNamed, LOOKING_VERBS, type Tool } from './tool.ts';

interface RoleRule {
  readonly role: Role;
  /** Tested on the argument's words, joined by spaces. */
  readonly name: RegExp;
  /** The rule holds only for a tool with one of these words in its name, or an argument described like this. */
  readonly tool?: ReadonlySet<string>;
  readonly description?: RegExp;
  /** It does not hold for a tool with one of these words in its name. */
  readonly unless?: ReadonlySet<string>;
}

export const FILE_WORDS = wordSet('file files directory directories dir folder folders path fs filesystem');
export const SHELL_WORDS = wordSet(`
  shell bash sh zsh powershell pwsh cmd command commands terminal console process tmux iterm pty ssh exec`);
export const RUN_WORDS = wordSet('run exec execute eval evaluate interpreter repl sandbox');
const TRANSFER_WORDS = wordSet(`
  move mv copy cp rename upload download link symlink sync archive zip unzip extract compress convert export import
  backup save attach`);
const DATABASE_WORDS = wordSet(`
  sql db database postgres postgresql pg psql mysql mariadb sqlite mssql oracle duckdb clickhouse bigquery snowflake
  redshift athena d1 migration`);
const MESSAGE_WORDS = wordSet('send mail email message sms reply forward invite share post notify draft');
const SHARING_WORDS = wordSet('permission permissions collaborator collaborators invitation attendee guest');
/** Tools that look at a command or a statement as text. */
const TEXT_WORDS = wordSet('docs documentation lint formatter parse highlight translate history');
/** Their commands are for a chat or an assistant, or are only kept for later. */
const NO_SHELL_WORDS = wordSet('slack discord telegram slash voice snippet bookmark note notes memory remember');
const NOTING_WORDS = wordSet(`
  fill type form memory memories remember note notes entity entities relations observations nodes todo`);
const AUTHORING_WORDS = wordSet('create write save add update generate');
export const SHELL_NAMES = wordSet('shell bash sh zsh powershell pwsh terminal');
const NETWORK_WORDS = wordSet(
  'fetch http https request curl ping connect scan probe navigate browse download socket tcp',
);
export const RUNNING_WORDS = new Set([...SHELL_WORDS, ...RUN_WORDS, 'spawn', 'launch']);
const TYPING_WORDS = wordSet('terminal console process tmux iterm pty tty shell bash stdin repl pane ssh');
/** What is typed into something that is running. */
export const TYPED_TEXT = /^((input|stdin|text|keys?|keystrokes|chars|data|line)( (text|data|string))?|std in)$/;
const SENDS_KEYS = /(^| )(send|write|type) (keys?|keystrokes|input)( |$)/;
/** Keys that go to a page, an app or another agent run nothing. */
const NO_TERMINAL = /browser|selector|element|locator|xpath|mobile|agent|^(by|ref|tab id|url)$/;

/** The first rule that fits decides. In English the last word of a name says what the thing is. */
const ROLE_RULES: readonly RoleRule[] = [
  { role: 'content', name: /^(x|json|jmes|jq|field|property|css|class|import|url|api|route) ?paths?$/ },
  { role: 'content', name: /^(exclude|ignore|skip|omit)d?\b/ },
  { role: 'directory', name: /^(cwd|pwd|workdir|(work|working|current|current working) (dir|directory|folder))$/ },
  {
    role: 'content',
    name: /^(command|query|q)$/,
    tool: wordSet('explain'),
    unless: new Set([...RUN_WORDS, 'query', ...DATABASE_WORDS]),
  },
  { role: 'content', name: /^(query|q)$/, tool: wordSet('search'), unless: wordSet('sql') },
  { role: 'directory', name: /^(dir|directory|folder)$/, tool: RUNNING_WORDS },
  { role: 'content', name: /^sub ?command$/ },
  { role: 'content', name: /^(commands?|script|code|sql|query|q)$/, tool: TEXT_WORDS, unless: RUN_WORDS },
  { role: 'content', name: /^commands?$/, tool: NO_SHELL_WORDS, unless: new Set([...RUN_WORDS, ...SHELL_NAMES]) },
  { role: 'command', name: /(^| )(commands?|cmds?|command ?line|cmdline)( (string|text|to run|to execute))?$/ },
  { role: 'command', name: /^(bash|sh|shell|powershell)( (script|code))?$/ },
  { role: 'command', name: /^(program|executable|exe|binary|argv)$/, tool: RUNNING_WORDS },
  { role: 'command', name: TYPED_TEXT, tool: TYPING_WORDS },
  { role: 'command', name: /^(input|code)$/, tool: SHELL_WORDS, description: /\b(shell|bash) (command|script)/i },
  { role: 'arguments', name: /^((command|cmd|cli|extra) )?(args|argv|arguments)$/ },
  { role: 'arguments', name: /^(params|parameters)$/, tool: SHELL_WORDS },
  { role: 'sql', name: /(^| )(sql|ddl|dml)( (query|queries|statements?|text|string|script))?$/ },
  { role: 'sql', name: /^(query|queries|statements?|script|q)$/, tool: DATABASE_WORDS, description: /\bSQL\b/ },
  { role: 'sql', name: /^(query|queries|statements?)$/, tool: new Set([...RUN_WORDS, 'query']) },
  { role: 'command', name: /^script( (content|text|body))?$/, tool: RUNNING_WORDS },
  { role: 'command', name: /^script$/, unless: AUTHORING_WORDS },
  // The steps of a pipeline, as CI systems and containers name them.
  {
    role: 'command',
    name: /^(run|exec|execute|entry ?point|(pre|post|before|after|setup|startup) (run|exec|script))$/,
    unless: new Set([...AUTHORING_WORDS, ...LOOKING_VERBS]),
  },
  {
    role: 'code',
    name: /^((source|python|js|javascript) code|code|snippet|function|expression)$/,
    tool: new Set([...RUNNING_WORDS, ...wordSet('python ipython jupyter node javascript js mongosh')]),
  },
  { role: 'url', name: /(^| )(urls?|uris?|href|links?|endpoints?|webhooks?|hosts?|hostname|website)$/ },
  { role: 'url', name: /^(target|address|ip( address)?|domain|server|resource)$/, tool: NETWORK_WORDS },
  { role: 'recipient', name: /^(b?cc|recipients?|(to|recipient|b?cc) (email|address|number)(e?s)?)$/ },
  { role: 'recipient', name: /^(to|b?cc) recipients$/ },
  { role: 'recipient', name: /^(to|emails?|address(es)?|phone( number)?|channel( id)?)$/, tool: MESSAGE_WORDS },
  {
    role: 'recipient',
    name: /^((user|member|guest) )?e ?mail(s| address(es)?)?$/,
    tool: new Set([...MESSAGE_WORDS, ...SHARING_WORDS]),
    unless: LOOKING_VERBS,
  },
  {
    role: 'recipient',
    name: /^((required|optional|add|new) )?(attendee|invitee|guest|participant)(s| emails?)$|^shared? with$/,
    unless: LOOKING_VERBS,
  },
  {
    role: 'content',
    name: /^(old|new|from|to|find|replace|replacement|with)$/,
    tool: wordSet('edit replace substitute'),
  },
  {
    role: 'content',
    name: /^(values?|(entity )?names?|(entity|relation) type|key|item|entry|from|to)$/,
    tool: NOTING_WORDS,
    unless: new Set([...FILE_WORDS, ...TRANSFER_WORDS]),
  },
  {
    role: 'content',
    name: /^((start|end) )?(element|target|values|key|text gone)$/,
    tool: wordSet('browser click hover drag'),
  },
  { role: 'content', name: /(^| )(branch|branch name|head|ref|task|todo|question|answer)$/ },
  { role: 'path', name: /^(patterns?|globs?)$/, tool: wordSet('read cat') },
  { role: 'path', name: /(^| )((file|dir)?paths?|pathname|files?|file ?names?|dirs?|director(y|ies)|folders?)$/ },
  { role: 'path', name: /(^| )(attachments?|(key|log|out|in|config)file|kubeconfig)$|^path (to|in)\b/ },
  {
    role: 'path',
    name: /^(sources?|src|destination|dest|dst|targets?|from|to|old|new|input|output|location|root|(old |new )?name)$/,
    tool: new Set([...FILE_WORDS, ...TRANSFER_WORDS]),
    description: /^(the |an? )?(\w+ ){0,2}(path|file|directory|folder)\b/i,
  },
  { role: 'path', name: /^(targets?|location)$/, tool: wordSet('delete remove rm read cat') },
  {
    role: 'content',
    name: /(^| )(contents?|text|body|message|title|description|summary|subject|comments?|notes?|thought|prompt)$/,
  },
  { role: 'content', name: /(^| )(query|q|search|patterns?|regexp?|glob|filter|term|keywords?|selector|topic)$/ },
  { role: 'content', name: /(^| )(str|string|code|markdown|html|diff|patch|observations?|labels?|tags?|reason)$/ },
];

/** `query`, `read_query` and `execute_query` are database tools; `query_docs` is not. */
const BARE_QUERY_WORDS = wordSet('query queries read write run exec execute raw batch statement transaction only');
const RUNNER_WORDS = new Set([...SHELL_NAMES, ...wordSet('run exec execute command cmd')]);
const NO_TEXT: readonly unknown[] = ['boolean', 'number', 'integer'];

/** Undefined where nothing tells: the value's own shape then has to. */
export function roleOf(tool: Tool, name: string, schema: unknown): Role | undefined {
  return statedRole(tool, name, schema) ?? (isOnlyInput(tool, name) ? 'command' : undefined);
}

/** In an object that stands for a recipient, this member says where to reach them. */
export function isAddressName(name: string): boolean {
  return /(^| )(e?mail|address|phone( number)?)$/.test(wordsOf(name).join(' '));
}

/** A tool named `bash` or just `run`, with one argument that holds text, runs that, whatever it is called. */
function isOnlyInput(tool: Tool, name: string): boolean {
  const isRunner = tool.words.every((word) => RUNNER_WORDS.has(word)) && tool.words.length > 0;
  if (!isRunner || !Object.hasOwn(tool.parameters, name)) return false;
  const texts = Object.entries(tool.parameters).filter(([, schema]) => holdsText(schema));
  return texts.length === 1 && texts[0]?.[0] === name;
}

function sendsKeys({ words, parameters }: Tool): boolean {
  const names = [...words, ...Object.keys(parameters).map((name) => wordsOf(name).join(' '))];
  return SENDS_KEYS.test(words.join(' ')) && !names.some((name) => NO_TERMINAL.test(name));
}

export function holdsText(schema: unknown): boolean {
  return !NO_TEXT.includes(at(schema, 'type'));
}

function statedRole(tool: Tool, name: string, schema: unknown): Role | undefined {
  const corrected = at(tool.hints.arguments, name) as Role | undefined;
  if (corrected) return corrected;
  const words = wordsOf(name).join(' ');
  if (/^(quer(y|ies)|statements?)$/.test(words) && tool.words.every((word) => BARE_QUERY_WORDS.has(word))) return 'sql';
  if (TYPED_TEXT.test(words) && sendsKeys(tool)) return 'command';
  const format = at(schema, 'format');
  if (typeof format === 'string' && /^(uri|url|iri)/.test(format)) return 'url';
  if (typeof format === 'string' && format.endsWith('path')) return 'path';
  const description = at(schema, 'description');
  return ROLE_RULES.find((rule) => {
    if (!rule.name.test(words) || (rule.unless && isNamed(tool, rule.unless))) return false;
    if (!rule.tool || isNamed(tool, rule.tool)) return true;
    return typeof description === 'string' && rule.description?.test(description.slice(0, 400));
  })?.role;
}
