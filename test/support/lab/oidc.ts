// The lab's OpenID Connect issuer: Gitea behind TLS, since kube-apiserver trusts only an https issuer.
import { startGitea } from './gitea.js';
import { startTlsFront } from './tls-front.js';

export type Issuer = Awaited<ReturnType<typeof startIssuer>>;

const unescapeHtml = (text: string) =>
  text.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(Number(code))).replaceAll('&amp;', '&');

const hiddenFields = (html: string) =>
  Object.fromEntries(
    [...html.matchAll(/<input type="hidden" name="(\w+)" value="([^"]*)"/g)].map(([, name, value]) => [
      name,
      unescapeHtml(value),
    ]),
  );

/** With one public client, which may redirect to any loopback port. `address` is for the test hosts' network. */
export async function startIssuer(address = '127.0.0.1') {
  const { url, ca, caFile, stop } = await startTlsFront(address, () => gitea.url);
  const gitea = await startGitea({ publicUrl: url });
  const client = { name: 'butlerctl', redirect_uris: ['http://127.0.0.1/callback'], confidential_client: false };
  const { body } = await gitea.api('POST', '/user/applications/oauth2', client);

  return {
    url,
    ca,
    caFile,
    clientID: body.client_id as string,
    gitea,

    /** What a person does in a browser. Gives the address that the issuer sends them back to. */
    async approve(page: string, user: string) {
      const cookies = new Map<string, string>();
      async function visit(path: string, form?: Record<string, string>) {
        const response = await fetch(gitea.url + path, {
          method: form ? 'POST' : 'GET',
          body: form && new URLSearchParams(form),
          headers: { cookie: [...cookies.values()].join('; ') },
          redirect: 'manual',
        });
        for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
        return { location: response.headers.get('location'), html: await response.text() };
      }
      const form = hiddenFields((await visit('/user/login')).html);
      await visit('/user/login', { ...form, user_name: user, password: gitea.password });
      const consent = await visit(page.slice(url.length));
      const { location, html } = consent.location
        ? consent
        : await visit('/login/oauth/grant', { ...hiddenFields(consent.html), granted: 'true' });
      if (!location?.startsWith('http://127.0.0.1:')) throw new Error(`${user} was not sent back: ${location ?? html}`);
      return location;
    },

    async stop() {
      await Promise.all([gitea.stop(), stop()]);
    },
  };
}
