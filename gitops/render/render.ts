import { UnitApp, type Unit } from '../../apps/units/unit.js';
import { manifestsIn } from '../../constructs/kube-object.js';
import { annotated, apiGroupOf, NO_SUBSTITUTION, type Manifest } from '../../constructs/manifest.js';
import { toYaml } from '../../lib/yaml.js';
import { identityOf } from '../../crds/kinds.js';
import { ButlerError } from '../../lib/errors.js';

/** Starts every file that synthesis writes, and so marks those that it may remove. */
export const GENERATED_MARK = '# Written by `butlerctl synth`. Edit fleet/ instead.';

function objectText(manifest: Manifest): string {
  const text = toYaml(manifest);
  const optedOut = Object.keys(NO_SUBSTITUTION).every((key) => manifest.metadata.annotations?.[key]);
  return optedOut || !text.includes('$') ? text : toYaml(annotated(manifest, NO_SUBSTITUTION));
}

/** Yields each file's path and text, one unit at a time, so that no more than one is in memory. */
export function* render(units: Iterable<Unit>): Generator<[path: string, text: string]> {
  const fileOf = new Map<string, string>();
  const paths = new Set<string>();
  for (const unit of units) {
    const app = new UnitApp();
    unit.build(app);
    for (const [path, chart] of app.files) {
      // Some file systems ignore letter case.
      if (paths.has(path.toLowerCase()))
        throw new ButlerError(`two files would both be written to ${path}`, 'rename one object');
      paths.add(path.toLowerCase());
      if (typeof chart === 'string') {
        yield [path, `${GENERATED_MARK}\n${chart}`];
        continue;
      }
      let text = '';
      for (const manifest of manifestsIn(chart)) {
        // One is kept for each object of the fleet, and a template string would keep its pieces too.
        const identity = [identityOf(manifest), apiGroupOf(manifest.apiVersion)].join(' ');
        const earlier = fileOf.get(identity);
        // With pruning on, each of two owners would delete what the other applied.
        if (earlier)
          throw new ButlerError(
            `${identityOf(manifest)} would be in both ${earlier} and ${path}`,
            'rename one of them',
          );
        fileOf.set(identity, path);
        text += `---\n${objectText(manifest)}`;
      }
      if (text) yield [path, `${GENERATED_MARK}\n${text}`];
    }
  }
}
