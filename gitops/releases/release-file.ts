import { checkSchema } from '../../crds/check-schema.js';
import { releaseManifest, type ReleaseManifest } from '../../crds/release-manifest.js';
import { fileDiagnostic, InvalidFleet } from '../diagnostic.js';
import { SourceFile } from '../intent/source-file.js';

export function readReleaseFile(name: string, text: string): ReleaseManifest {
  const file = new SourceFile(name, Buffer.from(text));
  if (file.syntaxError) throw new InvalidFleet([file.syntaxError]);
  const [index, ...others] = [...file.documents.keys()].filter((each) => file.documents[each] !== null);
  if (index === undefined) throw new InvalidFleet([fileDiagnostic(name, 'the file is empty', 'fetch it again')]);
  if (others.length > 0)
    throw new InvalidFleet([
      fileDiagnostic(name, 'a release manifest is one YAML document', 'put any CRDs under `crds`'),
    ]);
  const { value, problems } = checkSchema(releaseManifest, file.documents[index]);
  if (!value || problems.length > 0) throw new InvalidFleet(problems.map((problem) => file.diagnose(index, problem)));
  return value;
}
