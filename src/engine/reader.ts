// What a call would do where it runs: as the user's policy reads it, and as the floor does.
import { dirname } from 'node:path';
import { readBuiltInCall } from '../facts/builtin-tools.ts';
import { findMovedPlaces } from '../facts/client-places.ts';
import { readFacts } from '../facts/facts.ts';
import { realLocation } from '../facts/locations.ts';
import { findSurroundings, remoteSurroundings } from '../facts/surroundings.ts';
import { describeTool } from '../facts/tool.ts';
import type { FactFinding, Surroundings, ToolHints } from '../facts/types.ts';
import { runGuards } from '../guards/guards.ts';
import { comparable, isInside, type OwnFiles } from '../guards/places.ts';
import { isSecretFile } from '../guards/secret-files.ts';
import type { ServerPins } from '../pins/server-pins.ts';
import type { Policy } from '../policy/policy.ts';
import type { Reading, Subject } from '../policy/subject.ts';
import { BUILTIN, type Call } from '../shared/types.ts';

/** Which server the calls go to, and where it runs. */
export interface Site {
  readonly server: string;
  readonly workingDirectory: string;
  /** The folders on the server's command line. */
  readonly serverFolders: readonly string[];
  /** Where a client's own tool runs. */
  readonly currentFolder?: string | undefined;
  readonly isRemote?: boolean | undefined;
  readonly home: string;
  readonly auditPath: string;
  /** Only a wrapper sees a server's definitions, so a hook has none. */
  readonly pins?: ServerPins | undefined;
}

const READS = { categories: ['read'] } as const;

export class CallReader {
  readonly surroundings: Surroundings;
  readonly #policy: Policy;
  readonly #site: Site;
  /** Only where they are not the user's. */
  readonly #floorSurroundings: Surroundings | undefined;
  readonly #ownFiles: OwnFiles;

  constructor(policy: Policy, site: Site, clientRoots: readonly string[]) {
    const { workingDirectory, serverFolders, currentFolder, isRemote } = site;
    const survey = ({ root, allowlist }: Policy): Surroundings =>
      isRemote
        ? remoteSurroundings({ root, allowlist })
        : findSurroundings({ workingDirectory, serverFolders, currentFolder, root, allowlist, clientRoots });
    this.#policy = policy;
    this.#site = site;
    this.#ownFiles = findOwnFiles(policy, site);
    this.surroundings = survey(policy);
    const floors = policy.floor && survey(policy.floor);
    this.#floorSurroundings =
      floors && JSON.stringify(floors) !== JSON.stringify(this.surroundings) ? floors : undefined;
  }

  read(call: Call, definition: unknown): Reading & Pick<Subject, 'floorView' | 'keepsBooks'> {
    const { server } = this.#site;
    const isTool = call.method === 'tools/call';
    const hintsOf = (policy: Policy): ToolHints =>
      isTool ? policy.hintsFor({ server, name: call.name, categories: [] }) : READS;
    const plain = isTool ? this.builtIn(call.name, call.arguments, call.party?.client) : undefined;
    const { name, arguments: given } = plain ?? call;
    const read = (told: ToolHints, surroundings: Surroundings): Reading => {
      const hints = plain ? { ...told, categories: told.categories ?? plain.categories } : told;
      const tool = describeTool(name, isTool ? definition : undefined, given, hints);
      const facts = readFacts(tool, given, surroundings);
      return { facts, categories: facts.categories, surroundings };
    };
    const { floor } = this.#policy;
    const told = hintsOf(this.#policy);
    const differs = floor && (this.#floorSurroundings || JSON.stringify(hintsOf(floor)) !== JSON.stringify(told));
    const reading = differs ? read(hintsOf(floor), this.#floorSurroundings ?? this.surroundings) : undefined;
    return {
      floorView: reading && { reading, findings: this.guard(reading) },
      keepsBooks: plain?.keepsBooks,
      ...read(told, this.surroundings),
    };
  }

  guard({ facts, surroundings }: Reading): FactFinding[] {
    return runGuards(facts, surroundings, this.#ownFiles);
  }

  /** A wrapped server that took the name is a server like any other. */
  builtIn(name: string, given: unknown = {}, client?: string): ReturnType<typeof readBuiltInCall> {
    return this.#site.server === BUILTIN && !this.#site.pins ? readBuiltInCall(name, given, client) : undefined;
  }

  isSecretPath(path: string): boolean {
    const location = comparable(path);
    return isSecretFile(location) || isInside(location, comparable(this.#ownFiles.home));
  }
}

function findOwnFiles(policy: Policy, { home, auditPath }: Site): OwnFiles {
  const files = [
    ...[...policy.files, policy.floor ?? []].flat().map(({ path }) => path),
    ...['', '-wal', '-shm'].map((end) => auditPath + end),
  ];
  return {
    home: realLocation(home),
    policyFiles: files.map((path) => realLocation(path)),
    program: dirname(realLocation(process.argv[1] ?? process.execPath)),
    movedPlaces: () => findMovedPlaces(process.env),
  };
}
