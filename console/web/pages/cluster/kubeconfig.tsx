import { Button, Menu } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import type { ClusterDetail, KubeconfigKind } from '../../../api.js';
import { request } from '../../data/client.js';
import { DownloadIcon } from '../../ui/icons.js';
import { ErrorNotice } from '../../ui/states.js';

const KINDS: Record<KubeconfigKind, readonly [label: string, detail: string]> = {
  user: ['As yourself', 'It holds no secret: butlerctl signs you in.'],
  admin: ['As cluster admin', 'It has every right for an hour, in your name. Keep it safe.'],
};

function save(filename: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/yaml' }));
  Object.assign(document.createElement('a'), { href, download: filename }).click();
  URL.revokeObjectURL(href);
}

export function KubeconfigMenu({ cluster: { namespace, name, kubeconfigs } }: { cluster: ClusterDetail }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const download = useMutation({
    async mutationFn(kind: KubeconfigKind) {
      const input = { params: { namespace, name }, body: { kind } };
      const { filename, text } = await request('POST /api/clusters/:namespace/:name/kubeconfig', input);
      save(filename, text);
    },
    onSuccess: () => setOpen(false),
  });
  return (
    <Menu width={300} shadow="md" opened={isOpen} onChange={setOpen} onOpen={download.reset} closeOnItemClick={false}>
      <Menu.Target>
        <Button variant="default" leftSection={<DownloadIcon />}>
          Kubeconfig
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {kubeconfigs.length === 0 && (
          <Menu.Label>
            None is available. The cluster must be up, and a console password does not sign you in to it.
          </Menu.Label>
        )}
        {kubeconfigs.map((kind) => (
          <Menu.Item key={kind} onClick={() => download.mutate(kind)}>
            {KINDS[kind][0]}
            <p className="faint small">{KINDS[kind][1]}</p>
          </Menu.Item>
        ))}
        <ErrorNotice error={download.error} />
      </Menu.Dropdown>
    </Menu>
  );
}
