import { hash } from 'node:crypto';
import { hostname } from 'node:os';
import manifest from '../../../package.json' with { type: 'json' };
import { Cursor } from '../../audit/otlp/cursor.ts';
import { destinationOf } from '../../audit/otlp/destination.ts';
import { Exporter } from '../../audit/otlp/exporter.ts';
import { openAudit } from '../../audit/schema.ts';
import type { HomeFlags } from '../common/options.ts';
import { counted, printLines } from '../common/output.ts';
import { readSettings } from '../common/settings.ts';

interface ExportFlags extends HomeFlags {
  readonly otlp?: string | true;
  readonly follow?: boolean;
  readonly arguments?: boolean;
}

export async function exportLog(flags: ExportFlags): Promise<void> {
  const { state, auditPath } = readSettings(flags);
  const destination = destinationOf(flags.otlp === true ? undefined : flags.otlp, {
    'service.name': 'portcullis',
    'service.version': manifest.version,
    // Each log counts from 1, and a machine has one for each user.
    'service.instance.id': hash('sha256', `${hostname()}\n${auditPath}`).slice(0, 32),
    'host.name': hostname(),
  });
  const cursor = new Cursor(state, openAudit(auditPath), destination.url);
  const exporter = new Exporter(cursor, destination, flags.arguments === true);
  await exporter.run(flags.follow === true);
  const rejected = exporter.rejected > 0 ? `, which rejected ${exporter.rejected.toLocaleString('en')}` : '';
  printLines(`Sent ${counted(exporter.sent, 'record')} to ${destination.name}${rejected}.`);
}
