// Any program can print a refusal, and `observe` prints none. The log tells what Portcullis made of a probe's call.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { openAudit } from '../../../audit/schema.ts';
import type { Start } from '../../../clients/start.ts';
import { unlessUserError } from '../../../shared/errors.ts';
import { at } from '../../../shared/json.ts';
import { absolute, homeSettings, readSettings } from '../../common/settings.ts';

const RECENT_RECORDS = 1000;

/** The mode in which the call was decided, if the log that this start would use has it. `home` is its command's. */
export function modeOnRecord(tool: string, home: string | undefined, { environment, folder }: Start): unknown {
  return unlessUserError(() => {
    const usual = absolute(join(environment.HOME ?? '~', '.config/portcullis'));
    const named = home ?? (environment.PORTCULLIS_HOME || homeSettings(usual).variables.PORTCULLIS_HOME);
    const own = absolute(named ?? usual, folder);
    const path = absolute(environment.MCP_AUDIT_DB_PATH || homeSettings(own).auditPath, folder);
    // A hook takes no such variable from its environment, and a trusted project's `.env` may move the log.
    return (
      modeIn(path, tool) ??
      modeIn(homeSettings(own).auditPath, tool) ??
      modeIn(readSettings({ home: own }).auditPath, tool)
    );
  });
}

function modeIn(path: string, tool: string): unknown {
  if (!existsSync(path)) return undefined;
  const store = openAudit(path);
  const query = 'SELECT mode FROM (SELECT tool, mode FROM records ORDER BY seq DESC LIMIT ?) WHERE tool = ?';
  try {
    return at(
      store.read(() => store.statement(query).get(RECENT_RECORDS, tool)),
      'mode',
    );
  } finally {
    store.close();
  }
}
