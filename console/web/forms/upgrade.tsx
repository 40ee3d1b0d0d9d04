import { TextInput } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import type { ClusterDetail } from '../../api.js';
import { ClusterForm } from './change-form.js';
import { textOf } from './pool-draft.js';
import { useProposing } from './use-proposing.js';
import { VersionInput } from './version-input.js';

export function UpgradeForm({ cluster }: { cluster: ClusterDetail }): ReactNode {
  const { namespace, name, upgrades } = cluster;
  const [typed = upgrades.at(-1) ?? '', setTyped] = useState<string>();
  const [image, setImage] = useState('');
  const version = textOf(typed);
  const proposing = useProposing(
    version ? { action: 'upgrade', namespace, name, version, image: textOf(image) } : undefined,
  );
  return (
    <ClusterForm cluster={cluster} title={`Upgrade ${name}`} proposing={proposing} hint="Choose a version.">
      <VersionInput
        label="Kubernetes version"
        description={`It has ${cluster.version}, and moves one minor version at a time.${upgrades.length > 0 ? '' : ' No newer version is on offer: a platform admin can list an image for one, or allow one.'}`}
        data={upgrades}
        value={typed}
        error={proposing.isFaulty('version')}
        onChange={setTyped}
      />
      <TextInput
        label="Image"
        description="Only if its machines need another image for that version."
        value={image}
        error={proposing.isFaulty('image')}
        onChange={({ target }) => setImage(target.value)}
      />
    </ClusterForm>
  );
}
