import { Command, Option } from 'clipanion';
import { ButlerCommand, formatOption } from '../command.js';
import type { IssuerCheck } from '../live/issuer-check.js';
import type { Printer } from '../print/printer.js';
import { table } from '../print/table.js';
import { ViewCommand } from '../view-command.js';

const category = 'Identity providers';
const details = 'It reads the discovery document and the signing keys, signs nobody in, and exits 1 if a check fails.';

async function report(printer: Printer, checks: IssuerCheck[]): Promise<number> {
  const usable = checks.every(({ status }) => status !== 'failed');
  const rows = checks.map(({ name, status, message, remedy }) => [
    name,
    status,
    remedy ? `${message}: ${remedy}` : message,
  ]);
  await printer.result({ usable, checks }, () => table(['CHECK', 'STATUS', 'DETAIL'], rows));
  return usable ? 0 : 1;
}

export class IdpTest extends ButlerCommand {
  static override paths = [['idp', 'test']];
  static override usage = Command.Usage({
    category,
    description: 'Check an issuer before adding it',
    details,
    examples: [['With a private CA', '$0 idp test --issuer-url https://id.example.com --ca-file ca.pem']],
  });
  override format = formatOption();
  issuer = Option.String('--issuer-url', { required: true, description: "The issuer's URL" });
  caFile = Option.String('--ca-file', { description: "The private authority that signed the issuer's certificate" });

  protected async run(): Promise<number> {
    const { checkIssuer } = await import('../live/issuer-check.js');
    const { readAuthority } = await import('../live/private-file.js');
    const certificateAuthority = await readAuthority(this.context.cwd, this.caFile, '--ca-file');
    return report(
      this.printer,
      await checkIssuer({ issuer: this.issuer, certificateAuthority, scopes: ['openid', 'email'] }),
    );
  }
}

export class IdpValidate extends ViewCommand {
  static override paths = [['idp', 'validate']];
  static override usage = Command.Usage({
    category,
    description: "Check that one of the fleet's identity providers can be used",
    details,
    examples: [['Check staff', '$0 idp validate staff']],
  });
  name = Option.String();

  protected async run(): Promise<number> {
    const { scopesOf } = await import('../../constructs/identity.js');
    const { findResource } = await import('../../gitops/operations/find.js');
    const { checkIssuer } = await import('../live/issuer-check.js');
    const provider = findResource((await this.view({ withForge: false })).loaded.fleet, 'IdentityProvider', this.name);
    const { issuer, caBundle } = provider.spec.oidc;
    return report(
      this.printer,
      await checkIssuer({ issuer, certificateAuthority: caBundle, scopes: scopesOf(provider) }),
    );
  }
}
