import { describe, expect, it } from 'vitest';
import { OwnTemplates } from '../../constructs/cluster/own-templates.js';
import { SourceFile } from '../../gitops/intent/source-file.js';
import { apply } from '../../gitops/operations/apply.js';
import { scaleCluster } from '../../gitops/operations/pools.js';
import { renewCertificates } from '../../gitops/operations/renew-certificates.js';
import { judge, operate } from '../support/change.js';
import { cluster, fleetOf, harvesterProvider, load, resource, synth, toText } from '../support/fleet.js';

const [FIRST, SECOND] = ['2027-01-31T12:00:00Z', '2027-06-30T12:00:00Z'];
const renew = (time = FIRST) => renewCertificates({ name: 'shop' }, new Date(time));
const shopIn = ({ plan }) => plan.changes.find(({ kind }) => kind === 'TenantCluster');

const HOSTED = fleetOf([cluster('shop')]);
const standalone = cluster('shop', { controlPlane: { type: 'standalone', version: 'v1.34.3', address: '192.0.2.9' } });
const KUBEADM = fleetOf([standalone]);
const onTalos = { ...standalone, spec: { ...standalone.spec, bootstrap: 'talos' } };
const TALOS = fleetOf(
  [onTalos],
  [harvesterProvider({ images: [{ name: 'default/talos', talosVersion: 'v1.12.1', storageClassName: 'talos' }] })],
);

describe('renewing certificates', () => {
  it('restarts a hosted control plane, and touches no machine', async () => {
    const change = await operate(HOSTED, renew());
    expect(change.refusals).toEqual([]);
    expect(shopIn(change)).toMatchObject({
      rating: 'disruptive',
      pools: [],
      reasons: [{ reason: 'the pods of the control plane restart' }],
      controlPlaneRestartedBy: [{ field: 'spec.controlPlane.certificatesIssuedAfter', after: FIRST }],
      notes: [expect.stringContaining('revokes none')],
    });
    const { resourceNames } = synth(change.intent).get('Role', 'shop-renewal').rules[0];
    expect(resourceNames.filter((name) => /-(ca|sa)\b/.test(name))).toEqual([]);
  });

  it.each([
    ['kubeadm', KUBEADM],
    ['Talos', TALOS],
  ])('replaces the control-plane machines of %s, each time, and no worker', async (_, files) => {
    const first = await operate(files, renew());
    for (const change of [first, await operate(first.intent, renew(SECOND))]) {
      expect(change.refusals).toEqual([]);
      expect(shopIn(change).pools).toMatchObject([
        { name: 'control-plane', machinesReplaced: 3, replacedBy: [{ field: expect.stringContaining('IssuedAfter') }] },
      ]);
    }
  });

  it('is never called idle when hosted, though from the second time on only the TenantCluster changes', async () => {
    const { intent } = await operate(HOSTED, renew());
    const scale = scaleCluster({ name: 'shop', replicas: 5 });
    const scaled = await operate((await operate(intent, renew(SECOND))).intent, scale);
    for (const change of [await operate(intent, renew(SECOND)), await judge(intent, scaled.intent)]) {
      expect(shopIn(change)).toMatchObject({
        rating: 'disruptive',
        controlPlaneRestartedBy: [{ before: FIRST, after: SECOND }],
        notes: [expect.stringContaining('revokes none')],
      });
    }
  });

  it('gives Cluster API the time, so that it replaces only older machines', async () => {
    const { intent } = await operate(KUBEADM, renew());
    expect(synth(intent).get('KubeadmControlPlane').spec.rollout.after).toBe(FIRST);
  });

  it.each([
    ['hosted', HOSTED],
    ['kubeadm', KUBEADM],
  ])('is not repeated by a revert, when %s', async (_, files) => {
    const first = await operate(files, renew());
    const second = await operate(first.intent, renew(SECOND));
    for (const revert of [await judge(first.intent, files), await judge(second.intent, first.intent)]) {
      expect(revert.refusals).toEqual([]);
      expect(shopIn(revert)).toMatchObject({ rating: 'safe', pools: [], controlPlaneRestartedBy: [] });
    }
  });

  it('cannot be reverted on Talos, and outlasts a file that does not know of it', async () => {
    const { intent } = await operate(TALOS, renew());
    expect((await judge(intent, TALOS)).refusals).toEqual([expect.stringContaining('a second time')]);
    const files = [new SourceFile('shop.yaml', Buffer.from(toText(onTalos)))];
    expect((await operate(intent, apply({ files }))).changed).toEqual([]);
  });

  it('ends kept templates only on Talos, since on kubeadm a revert would bring them back', async () => {
    const digest = (files) => new OwnTemplates(load(files).fleet.clusters[0].cluster).digest('control-plane', false);
    const keeps = async (files) => digest(files) === digest((await operate(files, renew())).intent);
    expect([await keeps(KUBEADM), await keeps(TALOS)]).toEqual([true, false]);
  });

  it('is refused where nothing would ask Steward, and with a clock that is behind', async () => {
    const installation = resource('ButlerInstallation', 'butler', { version: '0.2.0', controller: { enabled: false } });
    await expect(operate(fleetOf([cluster('shop')], [harvesterProvider(), installation]), renew())).rejects.toThrow(
      'it is off',
    );
    const { intent } = await operate(HOSTED, renew(SECOND));
    await expect(operate(intent, renew(FIRST))).rejects.toThrow('still to come');
  });
});
