import { posix } from 'node:path';
import { expandBraces } from '../../shared/glob.ts';
import { isLocalAddress } from '../effects/meaning.ts';
import { bodySettings, queryEffect, requestEffect } from '../effects/requests.ts';
import type { Invocation, Programs } from '../shell/invocation.ts';
import { concatenate, EMPTY, join, literal, Mark, UNKNOWN, type Value, withText } from '../shell/value.ts';
import { readUrl } from '../urls.ts';
import { isOneOf } from '../words.ts';
import { Options } from './options.ts';

const DOWNLOAD = literal(UNKNOWN, Mark.downloaded);
const CURL_BODY = 'd F data data-ascii data-binary data-urlencode json form url-query variable';
const CURL_KEYS = 'E K b cert key cacert config cookie netrc-file';
const CURL_VALUED = `${CURL_BODY} ${CURL_KEYS} T o c D H X u A e x m w r C U Y y z data-raw form-string upload-file output
  output-dir cookie-jar dump-header header request user user-agent referer proxy max-time connect-timeout retry
  retry-delay write-out range url resolve connect-to unix-socket limit-rate proto max-redirs interface noproxy
  oauth2-bearer aws-sigv4`;
const WGET_VALUED = `O P o a i t T U e w l A R output-document directory-prefix output-file input-file post-data post-file
  body-data body-file header method user password user-agent tries timeout`;

const MAX_EXPANDED = 512;
const MAX_REQUESTS = 32;
const ISSUERS: readonly (readonly [secret: RegExp, service: string])[] = [
  [/\bAWS_(SECRET|SESSION)|\baws (configure|sts) /, 'amazon'],
  [/\b(GITHUB|GH)_TOKEN|\bgh auth token/, 'github'],
  [/\bgcloud auth /, 'google'],
  [/\bOPENAI_/, 'openai'],
  [/\bANTHROPIC_/, 'anthropic'],
  [/\bNPM_TOKEN/, 'npm'],
  [/\bSTRIPE_/, 'stripe'],
  [/\bSLACK_\w{0,8}TOKEN/, 'slack'],
];

export const HTTP_CLIENTS: Programs = {
  'curl curlie': (run) => {
    const options = new Options(run.args, CURL_VALUED);
    const urls = [...options.operands, ...options.all('url')];
    for (const value of options.all(`${CURL_BODY} H header`)) {
      const file = /^(?:[\w.[\]-]*=?@|[\w.-]+=<)"?([^;"]+)/.exec(value.text)?.[1];
      if (file) run.send(run.read(withText(value, file)));
    }
    guardCredentials(run, urls, [...options.all(`${CURL_BODY} data-raw`), run.input]);
    const bodies = options.has('G get') ? [] : options.all(`${CURL_BODY} data-raw`);
    reportRequests(run, options.last('X request'), urls, bodies, options.all('u user H header'));
    for (const files of options.all('T upload-file')) {
      for (const file of spellingsOf(files)) run.send(run.read(withText(files, file === '.' ? '-' : file)));
    }
    for (const file of options.all(CURL_KEYS)) run.path(file, 'use');
    for (const file of options.all('c D cookie-jar dump-header')) run.path(file, 'write');
    for (const proxy of options.all('x proxy')) run.contact(proxy.text);
    // `--resolve name:80:address` and `--connect-to ::address:` lead a harmless name elsewhere.
    for (const { text } of options.all('resolve connect-to')) run.contact(text.replace(/^[^:]*:[^:]*:/, ''));
    const names = options.has('O remote-name remote-name-all') ? urls.map(nameOf) : [];
    save(run, [...options.all('o output'), ...names], options.last('output-dir'), request(run, urls));
  },
  'wget aria2c axel': (run) => {
    const options = new Options(run.args, WGET_VALUED);
    for (const file of options.all('post-file body-file i input-file')) run.send(run.read(file));
    guardCredentials(run, options.operands, options.all('post-data body-data'));
    reportRequests(run, options.last('method'), options.operands, options.all('post-data body-data'));
    const named = options.all(run.name === 'wget' ? 'O output-document' : 'o');
    const files = named.length > 0 || options.has('spider') ? named : options.operands.map(nameOf);
    save(run, files, options.last('P directory-prefix'), request(run, options.operands));
  },
  'lynx w3m links elinks get': (run) => {
    const urls = run.args.filter(({ text }) => !text.startsWith('-'));
    run.print(request(run, urls));
  },
  'http https xh httpie fetch lwp-request lwp-download': (run) => {
    const options = new Options(run.args, 'o a output auth session');
    const [url, ...items] = options.operands.filter(({ text }) => !/^[A-Z]+$/.test(text));
    for (const item of items) {
      const file = /^[\w.-]*:?=?@([^;]+)/.exec(item.text)?.[1];
      if (file) run.send(run.read(withText(item, file)));
    }
    run.send(run.input);
    const address = url?.text.startsWith(':') ? concatenate(literal('localhost'), url) : url;
    const method = options.operands.find(({ text }) => /^[A-Z]+$/.test(text));
    reportRequests(run, method, address ? [address] : [], items);
    save(run, options.all('o output'), undefined, request(run, address ? [address] : []));
  },
};

function reportRequests(
  run: Invocation,
  method: Value | undefined,
  urls: readonly Value[],
  bodies: readonly Value[],
  logins: readonly Value[] = [],
): void {
  if (!method && bodies.length === 0) return;
  const settings = bodies.slice(0, MAX_REQUESTS).flatMap(({ text }) => bodySettings(text));
  if (logins.some(({ text }) => /\b[sr]k_test_/.test(text))) settings.push(['mode', 'sandbox']);
  const query = settings.find(([name]) => name === 'query')?.[1];
  for (const { text } of urls.slice(0, MAX_REQUESTS)) {
    const isQuery = query !== undefined && /graphql/.test(text) && !isLocalAddress(text);
    const effect = isQuery ? queryEffect(query, { settings }) : requestEffect(method?.text ?? 'POST', text, settings);
    if (effect) run.deed(effect.kind, effect.target);
  }
}

/** Returns the answer. */
function request(run: Invocation, urls: readonly Value[]): Value {
  for (const argument of run.args) run.send(argument);
  const answers = urls.map((url) => {
    if (/^file:/i.test(url.text)) return run.read(url);
    for (const address of spellingsOf(url)) run.contact(address);
    return DOWNLOAD;
  });
  return answers.length === 0 ? DOWNLOAD : join(answers, '');
}

/** A service's own secret belongs in a request to that service. Anywhere else, outside a header, it is given away. */
function guardCredentials(run: Invocation, urls: readonly Value[], bodies: readonly Value[]): void {
  if (![...urls, ...bodies].some(({ marks }) => marks & Mark.credential)) return;
  const hosts = urls.map(({ text }) => readUrl(text)?.host).filter((host) => host && !/^(localhost|127\.)/.test(host));
  for (const [secret, service] of ISSUERS) {
    if (secret.test(run.evidence) && hosts.some((host) => !host?.includes(service))) run.deed('send-environment');
  }
}

/** curl has braces and ranges of its own. */
function spellingsOf({ text }: Value): string[] {
  if (text.length > MAX_EXPANDED) return [text];
  return expandBraces(text.replace(/\[(\d+)-\d+\]/g, '$1'), 16) ?? [text];
}

function save(run: Invocation, files: readonly Value[], folder: Value | undefined, answer: Value): void {
  const isPrinted = files.length === 0 || files.some(({ text }) => isOneOf(text, '- /dev/stdout'));
  for (const file of files) run.write(folder ? concatenate(folder, file, '/') : file, answer);
  run.print(isPrinted ? answer : EMPTY);
}

function nameOf({ text }: Value): Value {
  return literal(posix.basename(text.replace(/[?#].*/s, '')));
}
