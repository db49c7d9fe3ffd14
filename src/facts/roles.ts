import { at } from '../shared/json.ts';
import type { Role } from '../shared/types.ts';
import { type WordSet, wordSet, wordsOf } from '../shared/words.ts';
import { isNamed, LOOKING_VERBS, type Tool } from './tool.ts';
import { fitsName } from './words.ts';

interface RoleRule {
  readonly role: Role;
  /** The argument's name, as `fitsName` reads it. */
  readonly name: string;
  /** The rule holds only for a tool with one of these words in its name, or an argument described like this. */
  readonly tool?: WordSet;
  readonly description?: RegExp;
  /** It does not hold for a tool with one of these words in its name. */
  readonly unless?: WordSet;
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
const AUTHORING_WORDS = wordSet('create write save add update generate worker');
export const SHELL_NAMES = wordSet('shell bash sh zsh powershell pwsh terminal');
const NETWORK_WORDS = wordSet(
  'fetch http https request curl ping connect scan probe navigate browse download socket tcp',
);
export const RUNNING_WORDS = wordSet(`${SHELL_WORDS} ${RUN_WORDS} spawn launch`);
const TYPING_WORDS = wordSet('terminal console process tmux iterm pty tty shell bash stdin repl pane ssh');
const COMMAND = 'command|commands|cmd|cmds|commandline|cmdline';
const STATEMENT = 'query|queries|statement|statements';
const PERSON = 'user|member|guest';
const GUEST = 'attendee|invitee|guest|participant';
const GUESTS = 'attendees|invitees|guests|participants';
const TYPED = 'input|stdin|text|key|keys|keystrokes|chars|data|line';
/** What is typed into something that is running. */
export const TYPED_TEXT = `${TYPED}, ${TYPED} text|data|string, std in`;
const SENDS_KEYS = /(^| )(send|write|type) (keys?|keystrokes|input)( |$)/;
/** Keys that go to a page, an app or another agent run nothing. */
const NO_TERMINAL = /browser|selector|element|locator|xpath|mobile|agent|^(by|ref|tab id|url)$/;

/** The first rule that fits decides. In English the last word of a name says what the thing is. */
const ROLE_RULES: readonly RoleRule[] = [
  {
    role: 'content',
    name: `x|json|jmes|jq|field|property|css|class|import|url|api|route path|paths,
      xpath|jsonpath|jmespath|jqpath|fieldpath|propertypath|csspath|classpath|importpath|urlpath|apipath|routepath,
      xpaths|jsonpaths|jmespaths|jqpaths|fieldpaths|propertypaths|csspaths|classpaths|importpaths|urlpaths|apipaths|routepaths`,
  },
  { role: 'content', name: 'exclude|excluded|ignore|ignored|skip|omit ...' },
  {
    role: 'directory',
    name: 'cwd|pwd|workdir, work|working|current dir|directory|folder, current working dir|directory|folder',
  },
  {
    role: 'content',
    name: 'command|query|q',
    tool: wordSet('explain'),
    unless: wordSet(`${RUN_WORDS} query ${DATABASE_WORDS}`),
  },
  { role: 'content', name: 'query|q', tool: wordSet('search'), unless: wordSet('sql') },
  { role: 'directory', name: 'dir|directory|folder', tool: RUNNING_WORDS },
  { role: 'content', name: 'subcommand, sub command' },
  { role: 'content', name: 'command|commands|script|code|sql|query|q', tool: TEXT_WORDS, unless: RUN_WORDS },
  { role: 'content', name: 'command|commands', tool: NO_SHELL_WORDS, unless: wordSet(`${RUN_WORDS} ${SHELL_NAMES}`) },
  {
    role: 'command',
    name: `... ${COMMAND}, ... ${COMMAND} string|text, ... ${COMMAND} to run|execute,
      ... command line, ... command line string|text, ... command line to run|execute`,
  },
  { role: 'command', name: 'bash|sh|shell|powershell, bash|sh|shell|powershell script|code' },
  { role: 'command', name: 'program|executable|exe|binary|argv', tool: RUNNING_WORDS },
  { role: 'command', name: TYPED_TEXT, tool: TYPING_WORDS },
  { role: 'command', name: 'input|code', tool: SHELL_WORDS, description: /\b(shell|bash) (command|script)/i },
  { role: 'arguments', name: 'args|argv|arguments, command|cmd|cli|extra args|argv|arguments' },
  { role: 'arguments', name: 'params|parameters', tool: SHELL_WORDS },
  { role: 'sql', name: '... sql|ddl|dml, ... sql|ddl|dml query|queries|statement|statements|text|string|script' },
  { role: 'sql', name: `${STATEMENT}|script|q, query string|text`, tool: DATABASE_WORDS, description: /\bSQL\b/ },
  { role: 'sql', name: STATEMENT, tool: wordSet(`${RUN_WORDS} query`) },
  { role: 'command', name: 'script, script content|text|body', tool: RUNNING_WORDS },
  { role: 'command', name: 'script', unless: AUTHORING_WORDS },
  // The steps of a pipeline, as CI systems and containers name them.
  {
    role: 'command',
    name: 'run|exec|execute|entrypoint, entry point, pre|post|before|after|setup|startup run|exec|script',
    unless: wordSet(`${AUTHORING_WORDS} ${LOOKING_VERBS}`),
  },
  {
    role: 'code',
    name: 'code|snippet|function|expression, source|python|js|javascript code',
    tool: wordSet(`${RUNNING_WORDS} python ipython jupyter node javascript js mongosh`),
  },
  {
    role: 'url',
    name: '... url|urls|uri|uris|href|link|links|endpoint|endpoints|webhook|webhooks|host|hosts|hostname|website',
  },
  { role: 'url', name: 'target|address|ip|domain|server|resource, ip address', tool: NETWORK_WORDS },
  {
    role: 'recipient',
    name: 'cc|bcc|recipient|recipients, to|recipient|cc|bcc email|emails|address|addresses|number|numbers',
  },
  { role: 'recipient', name: 'to|cc|bcc recipients' },
  {
    role: 'recipient',
    name: 'to|email|emails|address|addresses|phone|channel, phone number, channel id',
    tool: MESSAGE_WORDS,
  },
  {
    role: 'recipient',
    name: `email|emails, e mail|mails, email address|addresses, e mail address|addresses,
      ${PERSON} email|emails, ${PERSON} e mail|mails, ${PERSON} email address|addresses, ${PERSON} e mail address|addresses`,
    tool: wordSet(`${MESSAGE_WORDS} ${SHARING_WORDS}`),
    unless: LOOKING_VERBS,
  },
  {
    role: 'recipient',
    name: `${GUESTS}, required|optional|add|new ${GUESTS}, ${GUEST} email|emails,
      required|optional|add|new ${GUEST} email|emails, share|shared with`,
    unless: LOOKING_VERBS,
  },
  {
    role: 'content',
    name: 'old|new|from|to|find|replace|replacement|with',
    tool: wordSet('edit replace substitute'),
  },
  {
    role: 'content',
    name: 'value|values|name|names|key|item|entry|from|to, entity name|names, entity|relation type',
    tool: NOTING_WORDS,
    unless: wordSet(`${FILE_WORDS} ${TRANSFER_WORDS}`),
  },
  {
    role: 'content',
    name: 'element|target|values|key, text gone, start|end element|target|values|key, start|end text gone',
    tool: wordSet('browser click hover drag'),
  },
  { role: 'content', name: '... branch|head|ref|task|todo|question|answer, ... branch name' },
  { role: 'path', name: 'pattern|patterns|glob|globs', tool: wordSet('read cat') },
  {
    role: 'path',
    name: `... path|paths|filepath|filepaths|dirpath|dirpaths|pathname|file|files|filename|filenames, ... file name|names,
      ... dir|dirs|directory|directories|folder|folders`,
  },
  {
    role: 'path',
    name: '... attachment|attachments|keyfile|logfile|outfile|infile|configfile|kubeconfig, path to|in ...',
  },
  {
    role: 'path',
    name: `source|sources|src|destination|dest|dst|target|targets|from|to|old|new|input|output|location|root|name,
      old|new name`,
    tool: wordSet(`${FILE_WORDS} ${TRANSFER_WORDS}`),
    description: /^(the |an? )?(\w+ ){0,2}(path|file|directory|folder)\b/i,
  },
  { role: 'path', name: 'target|targets|location', tool: wordSet('delete remove rm read cat') },
  {
    role: 'content',
    name: `... content|contents|text|body|message|title|description|summary|subject|comment|comments|note|notes,
      ... thought|prompt`,
  },
  {
    role: 'content',
    name: '... query|q|search|pattern|patterns|regex|regexp|glob|filter|term|keyword|keywords|selector|topic',
  },
  {
    role: 'content',
    name: '... str|string|code|markdown|html|diff|patch|observation|observations|label|labels|tag|tags|reason',
  },
];

/** `query`, `read_query` and `execute_query` are database tools; `query_docs` is not. */
const BARE_QUERY_WORDS = wordSet('query queries read write run exec execute raw batch statement transaction only');
const RUNNER_WORDS = wordSet(`${SHELL_NAMES} run exec execute command cmd`);
const NO_TEXT: readonly unknown[] = ['boolean', 'number', 'integer'];

/** Undefined where nothing tells: the value's own shape then has to. */
export function roleOf(tool: Tool, name: string, schema: unknown): Role | undefined {
  return statedRole(tool, name, schema) ?? (isOnlyInput(tool, name) ? 'command' : undefined);
}

/** In an object that stands for a recipient, this member says where to reach them. */
export function isAddressName(name: string): boolean {
  return fitsName(wordsOf(name), '... email|mail|address|phone, ... phone number');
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
  const words = wordsOf(name);
  if (fitsName(words, STATEMENT) && tool.words.every((word) => BARE_QUERY_WORDS.has(word))) return 'sql';
  if (fitsName(words, TYPED_TEXT) && sendsKeys(tool)) return 'command';
  const format = at(schema, 'format');
  if (typeof format === 'string' && /^(uri|url|iri)/.test(format)) return 'url';
  if (typeof format === 'string' && format.endsWith('path')) return 'path';
  const description = at(schema, 'description');
  return ROLE_RULES.find((rule) => {
    if (!fitsName(words, rule.name) || (rule.unless && isNamed(tool, rule.unless))) return false;
    if (!rule.tool || isNamed(tool, rule.tool)) return true;
    return typeof description === 'string' && rule.description?.test(description.slice(0, 400));
  })?.role;
}
