import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { at } from '../../../shared/json.ts';
import { RULES, type Rule } from '../../../shared/rules.ts';
import { printable } from '../../../shared/terminal.ts';
import type { InForce, PolicyView } from '../../shapes.ts';
import { sentence } from '../format.ts';
import { type Tone, wouldHave } from '../outcomes.ts';
import { Badge, Card, Command, Failure, Heading, Notice } from '../parts/basics.tsx';
import { hrefOf, type ViewProps } from '../route.ts';
import { useLoaded } from '../server.ts';

const SETTING_TONES: Readonly<Record<string, Tone>> = { deny: 'blocked', ask: 'held', watch: 'flagged' };

export function Policy({ pulse }: ViewProps): JSX.Element {
  const { value, error } = useLoaded<PolicyView>('policy', pulse.policy);
  const inForce = value?.inForce;
  return (
    <>
      <Heading title="Policy" about="As it stands where the dashboard was started. A server's own flags beat it." />
      <Failure error={error ?? value?.error} />
      {value?.error && (
        <p>Until it is corrected, no wrapped server starts. Those that run keep the last good policy.</p>
      )}
      {value?.warnings.map((warning) => (
        <Notice key={warning} tone="flagged">
          {printable(warning)}
        </Notice>
      ))}
      {inForce && (
        <>
          {inForce.mode === 'observe' && (
            <Notice tone="observed">Observe mode: calls are recorded, and none is stopped.</Notice>
          )}
          <Summary {...inForce} />
          <div class="pair">
            <Guards {...inForce} />
            <InFull {...inForce} />
          </div>
        </>
      )}
    </>
  );
}

function Summary({ mode, profile, approval, judge, files }: InForce): JSX.Element {
  const tiles = {
    Mode: mode,
    Profile: profile,
    Approval: `${approval.mode}, ${approval.timeout}`,
    Judge: judge.provider,
  };
  return (
    <>
      <div class="tiles">
        {Object.entries(tiles).map(([name, setting]) => (
          <div key={name} class="card tile">
            <span>{name}</span> <b>{setting}</b>
          </div>
        ))}
      </div>
      <Card title="Files">
        <ul class="rows">
          {files.map(({ path, trusted }) => (
            <li key={path}>
              <code class="grow">{printable(path)}</code>
              {!trusted && <Badge tone="flagged">Not trusted: it can only tighten</Badge>}
            </li>
          ))}
        </ul>
      </Card>
    </>
  );
}

/** In `observe` its settings are not carried out, so they are shown only on request. */
function InFull({ mode, text }: InForce & { text: string }): JSX.Element {
  const [isWanted, setWanted] = useState(false);
  const isShown = isWanted || mode !== 'observe';
  const button = !isShown && (
    <button type="button" onClick={() => setWanted(true)}>
      Show
    </button>
  );
  return (
    <Card title="In full" aside={button}>
      {mode === 'observe' && <p class="quiet">Its settings say what would happen outside observe mode.</p>}
      {isShown && <Command text={text} />}
    </Card>
  );
}

function Guards({ guards, mode }: InForce): JSX.Element {
  const observes = mode === 'observe';
  return (
    <Card title="Built-in rules">
      <ul class="rows">
        {Object.entries(guards).map(([rule, setting = '']) => (
          <li key={rule}>
            <span class={observes ? 'status wide wider' : 'status'}>
              {observes && (setting === 'deny' || setting === 'ask') ? (
                <Badge tone="observed">{wouldHave(setting)}</Badge>
              ) : (
                <Badge tone={SETTING_TONES[setting] ?? 'error'}>{setting}</Badge>
              )}
            </span>
            <div class="grow">
              <a href={hrefOf('calls', { range: 'all', rule })}>{rule}</a>
              <p class="quiet">{sentence(`the call ${(at(RULES, rule) as Rule).reason}`)}</p>
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}
