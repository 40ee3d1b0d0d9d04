// A unit's revision is that of its own artifact, so whether it has a commit must be followed back to the repository.
import { hash } from 'node:crypto';
import type { ApiServer } from './api-server.js';

export const readyOf = (object: any) =>
  object?.status?.conditions?.find(
    ({ type, observedGeneration }: any) => type === 'Ready' && observedGeneration === object.metadata.generation,
  );

/** Every Kustomization, with whether it has applied what the commit holds for it. */
export async function unitsAt(apiServer: ApiServer, commit: string) {
  const all = await apiServer.list('gitrepositories,artifactgenerators,externalartifacts,kustomizations');
  const find = ({ kind, name }: any) => all.find((each) => each.kind === kind && each.metadata.name === name);

  function currentArtifact(reference: any): any {
    const { kind, spec, status } = find(reference) ?? {};
    if (!status?.artifact) return undefined;
    if (kind === 'GitRepository') return status.artifact.revision.endsWith(commit) ? status.artifact : undefined;
    const generator = find(spec.sourceRef);
    const [source] = generator?.spec.sources ?? [];
    const { digest, revision, url } = (source && currentArtifact(source)) ?? {};
    const seen = hash('sha256', `${source?.alias}=[digest=${digest},revision=${revision},url=${url}]`);
    return generator?.status.observedSourcesDigest === `sha256:${seen}` ? status.artifact : undefined;
  }

  return all
    .filter(({ kind }) => kind === 'Kustomization')
    .map((unit) => ({
      ...unit,
      isCurrent:
        readyOf(unit)?.status === 'True' &&
        unit.status.lastAppliedRevision === currentArtifact(unit.spec.sourceRef)?.revision,
    }));
}
