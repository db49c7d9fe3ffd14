// Where records go, from `--otlp` and OpenTelemetry's standard variables.
import { unescape as percentDecoded } from 'node:querystring';
import { createSecureContext } from 'node:tls';
import { messageOf, UserError } from '../../shared/errors.ts';
import type { Certificates } from '../../shared/http/network.ts';
import type { HeaderMap } from '../../shared/http/request.ts';
import { LONGEST_TIMER_MS } from '../../shared/quantities.ts';
import { warn } from '../../shared/terminal.ts';
import { readTextFile } from '../../shared/text-file.ts';
import { webUrl } from '../../shared/web-address.ts';

export interface Destination {
  readonly url: URL;
  /** Without the query, which may hold a key. */
  readonly name: string;
  readonly headers: HeaderMap;
  readonly isCompressed: boolean;
  readonly timeoutMs: number;
  readonly certificates: Certificates | undefined;
  readonly resource: Readonly<Record<string, string>>;
}

interface Setting {
  readonly name: string;
  readonly value: string | undefined;
}

const TIMEOUT_MS = 10_000;

export function destinationOf(given: string | undefined, resource: Destination['resource']): Destination {
  const url = urlOf(given === undefined ? option('ENDPOINT') : { name: '--otlp', value: given });
  const [compression, timeout, protocol] = [option('COMPRESSION'), option('TIMEOUT'), option('PROTOCOL')];
  if (!/^(gzip|none)$/i.test(compression.value ?? 'none')) throw problem(compression, 'expected gzip or none');
  if (!/^\d+$/.test(timeout.value ?? '0')) throw problem(timeout, 'expected a number of milliseconds');
  if (protocol.value === 'grpc') warn(`${protocol.name} is grpc, but records go as http/json, usually to port 4318.`);
  const serviceName = variable('OTEL_SERVICE_NAME').value;
  return {
    url,
    name: url.origin + url.pathname,
    headers: headersOf(option('HEADERS')),
    isCompressed: compression.value?.toLowerCase() === 'gzip',
    // Zero means no limit.
    timeoutMs: Math.min(Number(timeout.value ?? TIMEOUT_MS) || LONGEST_TIMER_MS, LONGEST_TIMER_MS),
    certificates: certificatesOf(),
    resource: {
      ...resource,
      ...Object.fromEntries(pairsOf(variable('OTEL_RESOURCE_ATTRIBUTES'))),
      ...(serviceName && { 'service.name': serviceName }),
    },
  };
}

function variable(name: string): Setting {
  return { name, value: process.env[name]?.trim() || undefined };
}

/** The variable for logs beats the one for every signal. */
function option(name: string): Setting {
  const forLogs = variable(`OTEL_EXPORTER_OTLP_LOGS_${name}`);
  return forLogs.value === undefined ? variable(`OTEL_EXPORTER_OTLP_${name}`) : forLogs;
}

/** It never repeats the value, which may be a password. */
function problem({ name }: Setting, cause: string): UserError {
  return new UserError(`${name}: ${cause}.`);
}

function urlOf(setting: Setting): URL {
  const { name, value } = setting;
  if (value === undefined) throw new UserError('give --otlp a URL, or set OTEL_EXPORTER_OTLP_ENDPOINT.');
  const url = webUrl(value);
  if (!url) throw problem(setting, 'expected a URL such as https://collector.example.com:4318');

  if (url.username || url.password) throw problem(setting, 'put credentials in OTEL_EXPORTER_OTLP_HEADERS instead');
  if (!name.includes('_LOGS_')) url.pathname = url.pathname.replace(/(\/v1\/logs)?\/?$/, '/v1/logs');
  return url;
}

function pairsOf(setting: Setting): [string, string][] {
  const entries = setting.value?.split(',').filter((entry) => entry.trim() !== '') ?? [];
  return entries.map((entry) => {
    const [key = '', ...rest] = entry.split('=');
    if (rest.length === 0 || key.trim() === '') throw problem(setting, 'expected key=value, with commas between');
    return [percentDecoded(key.trim()), percentDecoded(rest.join('=').trim())];
  });
}

function headersOf(setting: Setting): HeaderMap {
  const pairs = pairsOf(setting);
  if (!pairs.every(([name, value]) => /^[\w!#$%&'*+.^`|~-]+$/.test(name) && /^[\t -~]*$/.test(value)))
    throw problem(setting, 'it holds a character that a header cannot');
  return Object.fromEntries(pairs.map(([name, value]) => [name.toLowerCase(), value]));
}

function certificatesOf(): Certificates | undefined {
  const [ca, cert, key] = ['CERTIFICATE', 'CLIENT_CERTIFICATE', 'CLIENT_KEY'].map(option).map((setting) => {
    const text = setting.value && readTextFile(setting.value);
    if (setting.value && !text?.includes('-----BEGIN ')) throw problem(setting, `${setting.value} is no PEM file`);
    return text;
  });
  try {
    if (!cert !== !key) throw new Error('one is not set');
    if (cert) createSecureContext({ cert, key });
  } catch (error) {
    throw new UserError(`OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE and _CLIENT_KEY are no pair: ${messageOf(error)}.`);
  }
  return ca || cert ? { ca, cert, key } : undefined;
}
