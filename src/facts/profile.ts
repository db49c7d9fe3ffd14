import { at } from '../shared/json.ts';
import type { Category, Role } from '../shared/types.ts';
import { categoriesOf, isDestructiveByName } from './categories.ts';
import { programOf } from './program-tools.ts';
import { FILE_WORDS, RUNNING_WORDS, roleOf } from './roles.ts';
import { isNamed, remember, type Tool } from './tool.ts';
import { fitsName } from './words.ts';

/** Beside these, a path is inside a hosted repository or bucket. */
const REMOTE_CONTAINERS = [['owner', 'repo'], ['project_id', 'ref'], ['project_id', 'branch'], ['bucket']];
/** The file tools of code hosts. `delete_file` is left out, since local servers have one too. */
const HOSTED_FILES = '... push files, ... create or update file, ... get file contents, github|gitlab|gitea ...';
/** The `path` of such a tool is the route of a request, as in `api_delete /users/3`. */
const CALLS_API = '... api|rest|http get|post|put|patch|delete|request|call';
const profiles = new WeakMap<Tool, Profile>();

export function profileOf(tool: Tool): Profile {
  let profile = profiles.get(tool);
  if (!profile) {
    profile = new Profile(tool);
    profiles.set(tool, profile);
  }
  return profile;
}

/** What follows from a tool alone, and so holds for each of its calls. */
export class Profile {
  readonly tool: Tool;
  readonly categories: readonly Category[];
  readonly isDestructive: boolean;
  /** Its name says that it runs something. */
  readonly runs: boolean;
  readonly patches: boolean;
  /** The command-line program that it is named for. */
  readonly program: string | undefined;
  readonly #containers: readonly string[][];
  readonly #callsApi: boolean;
  readonly #roles = new Map<string, { schema: unknown; role: Role | undefined }>();

  constructor(tool: Tool) {
    this.tool = tool;
    this.categories = categoriesOf(tool);
    this.isDestructive = tool.hints.categories?.includes('mcp-destructive') ?? isDestructiveByName(tool);
    this.runs = isNamed(tool, RUNNING_WORDS);
    this.patches = !tool.looks && tool.words.some((word) => word === 'patch' || word === 'apply');
    this.program = programOf(tool);
    // A model could add arguments that the server ignores, so the schema must declare them, or else the name imply them.
    const isHosted = !at(tool.schema, 'properties') && tool.words.length > 1 && fitsName(tool.words, HOSTED_FILES);
    this.#containers = REMOTE_CONTAINERS.filter(
      (names) => isHosted || names.every((name) => at(tool.schema, 'properties', name)),
    );
    // Beside a whole URL, a path is more likely where the answer is saved.
    this.#callsApi =
      fitsName(tool.words, CALLS_API) && !isNamed(tool, FILE_WORDS) && !Object.hasOwn(tool.parameters, 'url');
  }

  roleOf(name: string, schema: unknown): Role | undefined {
    const known = this.#roles.get(name);
    if (known && known.schema === schema) return known.role;
    return remember(this.#roles, name, { schema, role: roleOf(this.tool, name, schema) }).role;
  }

  worksRemotely(callArguments: unknown): boolean {
    return this.#callsApi || this.#containers.some((names) => names.every((name) => at(callArguments, name)));
  }
}
