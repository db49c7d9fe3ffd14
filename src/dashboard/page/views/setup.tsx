import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Example } from '../../../clients/examples.ts';
import { notesOn } from '../../../clients/hooks/notes.ts';
import { printable } from '../../../shared/terminal.ts';
import { meansObserve } from '../../../shared/types.ts';
import type { Advice, DoctorView } from '../../shapes.ts';
import { sentence } from '../format.ts';
import type { Tone } from '../outcomes.ts';
import { Badge, Card, Command, Failure, Heading } from '../parts/basics.tsx';
import type { ViewProps } from '../route.ts';
import { useLoaded } from '../server.ts';

const STATUS_TONES: Readonly<Record<string, Tone>> = {
  protected: 'allowed',
  guarded: 'allowed',
  ok: 'allowed',
  observed: 'observed',
  unguarded: 'flagged',
  unprotected: 'flagged',
  risky: 'flagged',
  warning: 'flagged',
  invalid: 'blocked',
  problem: 'blocked',
};

export function Setup({ pulse }: ViewProps): JSX.Element {
  const [round, setRound] = useState(0);
  const path = `doctor?round=${round}`;
  const doctor = useLoaded<DoctorView>(path, pulse.policy);
  const snippets = useLoaded<Example[]>('snippets', undefined).value;
  const isChecking = doctor.path !== path;
  const titleOf = (id: string): string => snippets?.find(({ client }) => client === id)?.title ?? id;
  return (
    <>
      <Heading title="Setup" about="What doctor finds on this machine, and how to add a server.">
        <button type="button" disabled={isChecking} onClick={() => setRound(round + 1)}>
          {isChecking ? 'Checking…' : 'Check again'}
        </button>
      </Heading>
      <Failure error={doctor.error} />
      <div class="pair">
        <div class="pile" aria-busy={isChecking}>
          {doctor.value && <Findings report={doctor.value} titleOf={titleOf} />}
        </div>
        <div class="pile">
          <Card title="Protect your clients">
            <p class="quiet">This rewrites your clients' files. It shows each change and asks first.</p>
            <Command text="portcullis protect" />
          </Card>
          {snippets && <Snippets snippets={snippets} />}
        </div>
      </div>
    </>
  );
}

function Findings({ report, titleOf }: { report: DoctorView; titleOf: (client: string) => string }): JSX.Element {
  const configs = report.mcpConfigs.filter(({ servers, parseError }) => servers.length > 0 || parseError);
  // An entry's own mode beats the policy's.
  const observes = (mode = report.seatbeltConfig.effective.mode): boolean => meansObserve(mode);
  return (
    <>
      {configs.length === 0 && (
        <Card title="Clients">
          <p class="quiet">No MCP server was found in any client's files.</p>
        </Card>
      )}
      {configs.map(({ client, path, parseError, servers }) => (
        <Card key={path} title={titleOf(client)} aside={<code class="quiet">{printable(path)}</code>}>
          <Failure error={parseError} />
          <ul class="rows">
            {servers.map(({ name, project, status, mode, confined, risks, wrapSnippet }) => (
              <Finding
                key={`${name} ${project}`}
                status={status === 'protected' && observes(mode) ? 'observed' : status}
                subject={`${name}${project ? ` (in ${project})` : ''}${confined ? `, confined by ${confined}` : ''}`}
                notes={risks.filter(({ id }) => id !== 'unprotected' || !wrapSnippet)}
              />
            ))}
          </ul>
        </Card>
      ))}
      {report.hooks.length > 0 && (
        <Card title="Built-in tools">
          <ul class="rows">
            {report.hooks.map((hook) => (
              <Finding
                key={hook.client}
                status={hook.guarded ? (observes(hook.mode) ? 'observed' : 'guarded') : 'unguarded'}
                subject={hook.title}
                notes={[...hook.risks, ...notesOn(hook).map((reason) => ({ reason }))]}
              />
            ))}
          </ul>
        </Card>
      )}
      {report.clientRisks.length > 0 && (
        <Card title="Servers in combination">
          <ul class="rows">
            {report.clientRisks.map((risk) => (
              <Finding
                key={risk.client}
                status={risk.guarded ? (observes() ? 'observed' : 'protected') : 'risky'}
                subject={titleOf(risk.client)}
                notes={[
                  risk.guarded && observes()
                    ? { reason: risk.reason, guide: 'In observe mode nothing stops that.' }
                    : risk,
                ]}
              />
            ))}
          </ul>
        </Card>
      )}
      <Card title="Portcullis">
        <ul class="rows">
          {report.checks.map((check) => (
            <Finding key={check.id + check.reason} status={check.status} subject={check.id} notes={[check]} />
          ))}
        </ul>
      </Card>
    </>
  );
}

function Finding(props: { status: string; subject: string; notes: readonly Advice[] }): JSX.Element {
  return (
    <li>
      <span class="status wide">
        <Badge tone={STATUS_TONES[props.status] ?? 'error'}>{props.status}</Badge>
      </span>
      <div class="grow">
        <b>{printable(props.subject)}</b>
        {props.notes.map(({ reason, guide = '' }) => (
          <p key={reason} class="quiet">
            {printable(`${sentence(reason)} ${guide}`)}
          </p>
        ))}
      </div>
    </li>
  );
}

function Snippets({ snippets }: { snippets: readonly Example[] }): JSX.Element {
  const [chosen, setChosen] = useState(snippets[0]?.client);
  const snippet = snippets.find(({ client }) => client === chosen);
  const menu = (
    <select aria-label="Client" value={chosen} onChange={(event) => setChosen(event.currentTarget.value)}>
      {snippets.map(({ client, title }) => (
        <option key={client} value={client}>
          {title}
        </option>
      ))}
    </select>
  );
  return (
    <Card title="Or add one by hand" aside={menu}>
      <p class="quiet">
        This goes in <code>{snippet?.path}</code>
      </p>
      <Command text={snippet?.text ?? ''} />
    </Card>
  );
}
