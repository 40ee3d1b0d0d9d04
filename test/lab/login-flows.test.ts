import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Scratch, scratch } from '../support/cli.js';
import { cluster, fleetOf, harvesterProvider, resource } from '../support/fleet.js';
import { startStandInIssuer } from '../support/issuer.js';
import { describeLab } from '../support/lab/index.js';
import { expireLogin, loginFile, loginOf, start } from '../support/running-command.js';

describeLab(
  'signing in with a stand-in issuer',
  () => {
    let issuer: Awaited<ReturnType<typeof startStandInIssuer>>;
    let platform: Scratch;
    const PAGE = /https:\S+\/authorize\S+/;

    beforeAll(async () => {
      issuer = await startStandInIssuer();
      const provider = resource('IdentityProvider', 'sso', {
        type: 'oidc',
        oidc: { issuer: issuer.url, clientID: 'butler' },
      });
      platform = await new Scratch().startFleet(fleetOf([cluster('shop')], [harvesterProvider(), provider]));
    });
    afterAll(async () => {
      platform?.remove();
      await issuer?.stop();
    });

    const signIn = (user: Scratch, flags = '') =>
      start(user, `login ${platform.remote} --no-browser${flags}`, { BUTLER_CA_CERT_PATH: issuer.caFile });

    it('signs in on another device, renews once however many ask, and revokes on the way out', async () => {
      const user = scratch();
      const login = signIn(user);
      await login.says(/code WDJB-MJHT/);
      issuer.state.isDeviceApproved = true;
      expect(await login.ended).toMatchObject({ status: 0, stdout: 'Signed in to fleet as ada@example.com.\n' });
      expect(statSync(loginFile(user)).mode & 0o777).toBe(0o600);
      expect(login.result.stderr).not.toContain(loginOf(user).refreshToken);

      expireLogin(user);
      const credentials = await Promise.all(
        [1, 2, 3, 4].map(() => user.json('butlerctl credential fleet --management')),
      );
      expect(new Set(credentials.map(({ status }) => status.token))).toEqual(new Set([loginOf(user).idToken]));
      expect(issuer.state.renewals).toBe(1);
      expect([...issuer.state.refreshTokens]).toEqual([loginOf(user).refreshToken]);

      await user.ok('butlerctl logout');
      expect(issuer.state.refreshTokens.size).toBe(0);
      expect(readdirSync(join(user.folder, '.butler/logins'))).toEqual([]);
      expect(await user.attempt('butlerctl credential fleet --management')).toMatchObject({
        status: 1,
        stdout: '',
        stderr: expect.stringContaining('you are not signed in to fleet'),
      });
    });

    it("takes the address pasted from a remote browser, ignores another sign-in's, and says when the session is over", async () => {
      issuer.state.hasDeviceFlow = false;
      const user = scratch();
      const login = signIn(user);
      const page = await login.says(PAGE);
      expect(new URL(page).searchParams.get('scope')).toBe('openid email profile offline_access');
      const address = issuer.approve(page);
      expect((await fetch(address.replace(/state=.*/, 'state=other'))).status).toBe(404);
      login.type(address);
      expect((await login.ended).status).toBe(0);

      await user.ok('butlerctl context use web');
      expect(await user.json('butlerctl context list')).toMatchObject([
        { name: 'fleet', current: true, team: 'web', user: 'ada@example.com' },
      ]);
      const { changes } = await user.json('butlerctl cluster create blog --lb-pool 192.0.2.40-192.0.2.47 --dry-run');
      expect(changes).toMatchObject([{ namespace: 'web', name: 'blog' }]);

      issuer.state.refreshTokens.clear();
      expireLogin(user);
      expect((await user.attempt('butlerctl credential fleet --management')).stderr).toMatch(
        /the session has ended\n.*butlerctl login --name fleet/,
      );
    });

    it('checks an issuer before it is added, and names what API servers would stumble over', async () => {
      const test = async (url: string, ...flags: string[]) => {
        const { status, stdout } = await platform.attempt(`butleradm idp test -o json --issuer-url ${url}`, ...flags);
        const faults = JSON.parse(stdout).checks.filter((check) => check.state !== 'ok');
        return [status, ...faults.map(({ subject, remedy }) => `${subject}: ${remedy}`)];
      };
      const trusting = ['--ca-file', issuer.caFile];
      expect(await test(issuer.url, ...trusting)).toEqual([0]);
      expect(await test(issuer.url)).toEqual([1, expect.stringMatching(/^discovery: .*caBundle/)]);
      issuer.state.hasKeys = false;
      expect(await test(`${issuer.url}/`, ...trusting)).toEqual([
        1,
        `discovery: write the issuer as ${issuer.url}`,
        expect.stringMatching(/^keys: /),
      ]);
      issuer.state.hasKeys = true;
    });

    it('keeps no token and no other current fleet when the sign-in fails', async () => {
      issuer.state.hasDeviceFlow = false;
      const user = scratch();
      mkdirSync(join(user.folder, '.butler'));
      writeFileSync(join(user.folder, '.butler/config.yaml'), '\ufeff# Mine\r\nrepo: /srv/other\r\n', 'utf16le');
      const untrusted = await user.attempt(`butlerctl login ${platform.remote} --no-browser`);
      expect(untrusted).toMatchObject({ status: 1, stderr: expect.stringContaining('BUTLER_CA_CERT_PATH') });

      const login = signIn(user);
      await fetch(issuer.approve(await login.says(PAGE)).replace(/code=[^&]*/, 'error=access_denied'));
      expect(await login.ended).toMatchObject({ status: 1, stderr: expect.stringContaining('refused: access_denied') });
      expect(existsSync(loginFile(user))).toBe(false);
      expect(user.read('.butler/config.yaml')).toMatch(/^# Mine\nrepo: \/srv\/other\ncontexts:/);
      expect(readdirSync(join(user.folder, '.butler/fleets'))).toEqual(['fleet']);
    });

    it('does not mistake another repository with the same fleet name for the one it has', async () => {
      const user = scratch();
      await user.attempt(`butlerctl login ${platform.remote} --no-browser`);
      user.git('clone', '--quiet', '--bare', platform.remote, 'twin.git');
      const { status, stderr } = await user.attempt(`butlerctl login ${user.folder}/twin.git --no-browser`);
      expect(status).toBe(1);
      expect(stderr).toMatch(/the context fleet is another fleet's.*\n.*--name/);
    });
  },
  { needsUpstreamCrds: false },
);
