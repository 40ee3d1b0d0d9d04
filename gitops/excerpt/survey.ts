// What commands remember of the last valid fleet that they read. It lies in Git's own folder, and is safe to delete.
import { hash } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unstoredProfiles } from '../../apps/profiles/revisions.js';
import { unitsOf } from '../../apps/units/index.js';
import type { Unit } from '../../apps/units/unit.js';
import { hasErrors } from '../diagnostic.js';
import type { Repository } from '../git/repository.js';
import type { LoadedFleet } from '../intent/load.js';
import { render } from '../render/render.js';
import { TOOL_VERSION } from '../tool.js';
import { areApart, footprintsOf, type Footprint } from './footprint.js';

export interface SurveyedFile extends Footprint {
  readonly path: string;
  /** Git's id for its content, which tells whether the rest still holds. */
  readonly id: string;
}

/** It says that these very files make a valid fleet, which stays true whatever becomes of the branch. */
export interface Survey {
  readonly files: readonly SurveyedFile[];
  readonly defaultNamespace: string;
  /** One file of each unit in rendered/. A proposal renders any unit that its base lacks. */
  readonly rendered: readonly string[];
}

type Listing = ReadonlyMap<string, { readonly id: string }>;

/** `loaded` may lack the files of `rest`. There is no survey of a fleet in which a change could reach beyond its team. */
export function surveyOf(
  loaded: LoadedFleet,
  listing: Listing,
  rest: Pick<Survey, 'files' | 'rendered'> = { files: [], rendered: [] },
): Survey | undefined {
  const { fleet, diagnostics } = loaded;
  const { version = TOOL_VERSION } = fleet.intent.settings.tool ?? {};
  if (hasErrors(diagnostics) || version !== TOOL_VERSION || unstoredProfiles(fleet.resources).length > 0)
    return undefined;
  function oneFileOf(unit: Unit): string | [] {
    if (unit.syncFile && listing.has(unit.syncFile)) return unit.syncFile;
    const [first] = render([unit]);
    return first?.[0] ?? [];
  }
  const rendered = unitsOf(fleet).flatMap(oneFileOf);
  const own = [...footprintsOf(loaded)].map(([path, each]) => ({ path, id: listing.get(path)?.id ?? '', ...each }));
  const files = [...rest.files, ...own];
  return rendered.every((path) => listing.has(path)) && areApart(files)
    ? { files, defaultNamespace: fleet.defaultNamespace, rendered: [...new Set([...rest.rendered, ...rendered])] }
    : undefined;
}

/** Where one fleet's survey is kept. Nothing here fails a command, which can always read the fleet instead. */
export class SurveyStore {
  private readonly file: string;

  constructor(
    { gitFolder, prefix }: Pick<Repository, 'gitFolder' | 'prefix'>,
    /** Another build may have other rules, even under the same version. */
    private readonly build: string,
  ) {
    this.file = join(gitFolder, `butler-survey-${hash('sha256', prefix).slice(0, 10)}`);
  }

  private seal(json: string): string {
    return `${this.build} ${hash('sha256', json)}`;
  }

  async read(): Promise<Survey | undefined> {
    const [seal, json = ''] = (await readFile(this.file, 'utf8').catch(() => '')).split('\n');
    return seal === this.seal(json) ? (JSON.parse(json) as Survey) : undefined;
  }

  async write(survey: Survey): Promise<void> {
    const json = JSON.stringify(survey);
    // A write that is cut short, or mixed with another command's, breaks the seal.
    await writeFile(this.file, `${this.seal(json)}\n${json}`).catch(() => undefined);
  }
}
