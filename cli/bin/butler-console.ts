#!/usr/bin/env node
import { Builtins, Cli, Command, Option, type BaseContext } from 'clipanion';
import * as t from 'typanion';
import { serveInCluster } from '../../console/server/daemon.js';
import { parseListenAddress } from '../../controllers/runtime/endpoints.js';
import { jsonLogger, LOG_LEVELS } from '../../controllers/runtime/log.js';
import { fleetSettings } from '../../crds/fleet-settings.js';
import { TOOL_VERSION } from '../../gitops/tool.js';
import { KubeClient, KubeConfigError } from '../../kube/index.js';
import { getAt } from '../../lib/data.js';
import { messageOf, UsageMistake } from '../../lib/errors.js';

/** Cookies need TLS, which ends in front of the console. */
function publicUrl(written: string): URL {
  if (/^(https:\/\/[^\s/@?#]+|http:\/\/(localhost|127\.0\.0\.1)(:\d+)?)\/?$/.test(written) && URL.canParse(written))
    return new URL(written);
  throw new UsageMistake(`--url takes https://HOST, or http://localhost:PORT, not ${JSON.stringify(written)}`);
}

const numberFrom = (least: number): t.StrictValidator<unknown, number> =>
  t.cascade(t.isNumber(), [t.isInInclusiveRange(least, 3600)]);

class Serve extends Command {
  static override paths = [Command.Default];
  static override usage = Command.Usage({
    description: 'Serve the console in the management cluster',
    details: 'It reads its key, repository and token from the Secret that `butleradm console setup` makes.',
    examples: [
      ['In a pod behind an ingress', '$0 --listen :8080 --url https://console.example.com --trusted-proxies 1'],
    ],
  });

  listen = Option.String('--listen', '127.0.0.1:8080', { description: 'Where to serve. Default: 127.0.0.1:8080' });
  url = Option.String('--url', 'http://localhost:8080', {
    description: 'Where browsers reach it. Default: http://localhost:8080',
  });
  trustedProxies = Option.String('--trusted-proxies', {
    description: 'How many proxies in front of it add to X-Forwarded-For. Default: 0',
    validator: numberFrom(0),
  });
  branch = Option.String('--branch', 'main', { description: "The fleet's base branch. Default: main" });
  fleetPath = Option.String('--path', { description: "The fleet's folder in its repository. Default: the root" });
  pollSeconds = Option.String('--poll-seconds', {
    description: 'How often it reads Git, the forge and its Secrets. Default: 15',
    validator: numberFrom(0.1),
  });
  kubeconfig = Option.String('--kubeconfig', { description: "Default: KUBECONFIG, then the pod's account" });
  logLevel = Option.String('--log-level', { description: 'Default: info', validator: t.isEnum(LOG_LEVELS) });

  async execute(): Promise<void> {
    const { branch, fleetPath: path = '', trustedProxies = 0, pollSeconds = 15 } = this;
    const [url, listen] = [publicUrl(this.url), parseListenAddress(this.listen)];
    if (!listen) throw new UsageMistake(`--listen takes HOST:PORT or :PORT, not ${JSON.stringify(this.listen)}`);
    if (!fleetSettings.shape.baseBranch.safeParse(branch).success)
      throw new UsageMistake('--branch takes a branch name');
    if (!fleetSettings.shape.path.safeParse(path || undefined).success)
      throw new UsageMistake('--path takes a folder such as fleets/prod');
    const log = jsonLogger(process.stderr, this.logLevel);
    const stopped = new Promise((resolve) => ['SIGTERM', 'SIGINT'].map((signal) => process.once(signal, resolve)));
    const client = await KubeClient.load({ path: this.kubeconfig });
    await serveInCluster(
      client,
      { url, listen, trustedProxies, branch, path, pollSeconds, log, env: process.env },
      stopped,
    );
  }

  override catch(error: unknown): Promise<void> {
    const isExpected =
      [UsageMistake, KubeConfigError].some((type) => error instanceof type) || getAt(error, ['syscall']);
    process.stderr.write(`error: ${isExpected ? messageOf(error) : String((error as Error).stack)}\n`);
    process.exit(error instanceof UsageMistake ? 2 : 1);
  }
}

const cli = Cli.from<BaseContext>([Serve, Builtins.VersionCommand], {
  binaryName: 'butler-console',
  binaryVersion: TOOL_VERSION,
  enableColors: false,
});
let command: Command;
try {
  command = cli.process(process.argv.slice(2));
} catch (error) {
  process.stderr.write(`error: ${messageOf(error).split('\n')[0]}\nSee: butler-console --help\n`);
  process.exit(2);
}
// A wait for the forge must not keep it from ending.
process.exit(await cli.run(command));
