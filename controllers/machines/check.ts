import { machineImage } from '../../crds/providers/machines.js';
import type { Check, MachineDriver, MachineSpec, Probe } from './driver.js';
import { setCredentials, withDriver, type Access } from './drivers/index.js';
import { hasReason, ProviderError } from './errors.js';
import { machineOf } from './machine.js';

interface Needs {
  /** Machines about to be made. Their images and names are checked. @default none, and every image that is listed */
  readonly machines?: readonly MachineSpec[];
}

function failed(subject: Check['subject'], remedy: string, error: unknown): Check {
  if (!(error instanceof ProviderError)) throw error;
  return { subject, ok: false, message: error.message, remedy: error.details.remedy ?? remedy };
}

function imagesOf({ config: { spec } }: Access, machines?: readonly MachineSpec[]): string[] {
  const names = machines?.map(({ image }) => image ?? machineImage(spec)) ?? [
    ...(spec.images ?? []).map(({ name }) => name),
    machineImage({ ...spec, images: [] }),
  ];
  return [...new Set(names)].filter((name) => name !== undefined);
}

const machineProbe = (driver: MachineDriver, { config }: Access, spec: MachineSpec): Probe => ({
  remedy: 'let the credentials list virtual machines',
  async run() {
    const machine = machineOf({ ...spec, id: spec.id ?? 'not-yet-made' }, config);
    const isThere = await driver.find(machine).catch((error) => {
      if (hasReason(error, 'InProgress')) return true;
      throw error;
    });
    if (isThere) return `${machine.name} exists, from an earlier run`;
    await driver.vet?.(machine);
    return `the name ${machine.name} is free`;
  },
});

/** Asks the provider whether machines could be made, and changes nothing. Healthy means that every check is ok. */
export async function checkProvider(access: Access, { machines }: Needs = {}): Promise<Check[]> {
  try {
    return await withDriver(access, async (driver) => {
      const checks: Check[] = [];
      async function attempt(subject: Check['subject'], probe: Probe): Promise<void> {
        try {
          checks.push({ subject, ok: true, message: await probe.run() });
        } catch (error) {
          checks.push(failed(subject, probe.remedy, error));
        }
      }
      const { probes } = driver;
      await attempt('credentials', probes.credentials);
      if (!checks[0]?.ok) return checks;
      for (const name of imagesOf(access, machines)) await attempt('image', probes.image(name));
      await attempt('network', probes.network);
      if (probes.placement) await attempt('placement', probes.placement);
      for (const spec of machines ?? []) await attempt('machine', machineProbe(driver, access, spec));
      return checks;
    });
  } catch (error) {
    return [failed('credentials', setCredentials(access.config), error)];
  }
}
