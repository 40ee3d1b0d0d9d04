// The rendered CronJob, with each container as a process, and moto as the bucket.
import { mkdirSync } from 'node:fs';
import { fleetOf, PROJECT, synth } from '../fleet.js';
import { installation, withAgeKey } from '../installation.js';
import { freePort, labProgram, output } from '../lab/index.js';
import { probe } from '../lab/probe.js';
import { Sandbox } from '../lab/sandbox.js';

export async function startScheduledSnapshots(etcdUrl: string, recipient: string) {
  const sandbox = new Sandbox('snapshots');
  const port = await freePort();
  const endpoint = `http://127.0.0.1:${port}`;
  const moto = sandbox.spawn(labProgram('moto_server'), ['-H', '127.0.0.1', '-p', String(port)], {
    env: { AWS_EC2_METADATA_DISABLED: 'true' },
  });
  await moto.ready(() => probe(`${endpoint}/moto-api/`));
  await fetch(`${endpoint}/acme-backups`, { method: 'PUT' });

  const destinations = [{ name: 'offsite', bucket: 'acme-backups', endpoint, credentialsRef: { name: 'offsite' } }];
  const platform = [installation({ backup: { destinations, etcd: {} } }), withAgeKey(recipient)];
  const job = synth(fleetOf([], platform)).valuesOf('etcd-backup').objects['job-offsite'];
  const { initContainers, containers } = job.spec.jobTemplate.spec.template.spec;
  const base = { PATH: sandbox.env.PATH, HOME: sandbox.folder, AWS_EC2_METADATA_DISABLED: 'true' };

  async function runContainer({ command, args, env = [], volumeMounts, workingDir }: any, pod: string) {
    const mounted = (text: string) => {
      const mount = volumeMounts.find(({ mountPath }) => text.startsWith(`${mountPath}/`));
      if (mount) mkdirSync(sandbox.path(`${pod}/${mount.name}`), { recursive: true });
      return mount ? sandbox.path(`${pod}/${mount.name}${text.slice(mount.mountPath.length)}`) : text;
    };
    const [program, ...rest] = (command ?? ['rclone', ...args])
      .filter((each) => !/^--(cacert|cert|key)=/.test(each))
      .map((each) => mounted(each.replace(/^--endpoints=.*/, `--endpoints=${etcdUrl}`).replace('$(POD)', pod)));
    await output(program === 'node' ? process.execPath : labProgram(program), rest, {
      cwd: workingDir ? PROJECT : sandbox.folder,
      env: { ...base, ...Object.fromEntries(env.map(({ name, value = 'test' }) => [name, value])) },
    });
  }

  const remote = { TYPE: 's3', PROVIDER: 'Other', ENDPOINT: endpoint, ACCESS_KEY_ID: 'a', SECRET_ACCESS_KEY: 'b' };
  return {
    async run(pod: string) {
      for (const container of [...initContainers, ...containers]) await runContainer(container, pod);
    },
    /** For a person whose rclone knows the bucket's server as `offsite`. */
    env: {
      ...base,
      ...Object.fromEntries(Object.entries(remote).map(([name, value]) => [`RCLONE_CONFIG_OFFSITE_${name}`, value])),
    },
  };
}
