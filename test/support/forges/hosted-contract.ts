import { describe, expect, it } from 'vitest';
import { blog, branchPrefix, failureOf, forgeContract, shop } from './contract.js';
import type { HostedFixture } from './hosted-fixture.js';

/** The forge contract, and what a forge with a server promises besides. */
export function hostedForgeContract(setUp: () => Promise<HostedFixture>): void {
  forgeContract(setUp);

  describe('the contract of a forge with a server', () => {
    it('knows the caller by the name that their proposals carry', async () => {
      const { forge, contributor } = await setUp();
      const { author, url } = await forge.ensure(contributor.push(shop));

      expect(await forge.login()).toBe(author);
      expect(url).toMatch(/^http.*\/1$/);
    });

    it.for([
      ['plain words', {}],
      ['words that the forge trims', { title: ' Scale shop ', body: 'Adds 2 machines.\r\n\n' }],
      ['an overlong title', { title: 'Upgrade shop, '.repeat(40) }],
      ['no body', { body: '' }],
    ] as const)('writes nothing on a second run with %s', async ([, words]) => {
      const { forge, contributor, server } = await setUp();
      const draft = contributor.push(shop, words);
      await forge.ensure(draft);
      server.writes.length = 0;

      await forge.ensure(draft);

      expect(server.writes).toEqual([]);
    });

    it('keeps every character of a body as long as its limit', async () => {
      const { forge, contributor } = await setUp();
      const body = 'a→😀'.repeat(forge.bodyLimit / 4);

      await forge.ensure({ ...contributor.push(shop), body });

      expect((await forge.list())[0]?.body === body, 'the body came back changed').toBe(true);
    });

    it('opens one pull request when the reply to create is lost', async () => {
      const { forge, contributor, server } = await setUp();
      server.faults.loseReply('create');

      const pullRequest = await forge.ensure(contributor.push(shop));

      expect(await forge.list()).toEqual([pullRequest]);
    });

    it('opens one pull request when create fails at a gateway', async () => {
      const { forge, contributor, server } = await setUp();
      server.faults.refuse('create', 502, 'Bad Gateway');

      const pullRequest = await forge.ensure(contributor.push(shop));

      expect(await forge.list()).toEqual([pullRequest]);
    });

    it('adopts a pull request that was opened between its search and its create', async () => {
      const { forge, contributor, server } = await setUp();
      const draft = contributor.push(shop);
      const { id } = await forge.ensure(draft);
      server.faults.answer('list', { status: 200, body: [] });

      await forge.ensure({ ...draft, title: 'Better words' });

      expect(await forge.list()).toMatchObject([{ id, title: 'Better words' }]);
    });

    it.for(['merge', 'close'] as const)('finishes when the replies to a %s are lost', async (action) => {
      const { forge, contributor, server, notes } = await setUp();
      const pullRequest = await forge.ensure(contributor.push(shop, { files: { 'shop.yaml': 'workers: 5' } }));
      server.faults.loseReply(action === 'merge' ? 'merge' : 'update', Infinity);
      server.faults.loseReply('delete-branch');

      await forge[action](pullRequest);

      expect('shop.yaml' in contributor.filesOnMain()).toBe(action === 'merge');
      expect(await forge.list()).toEqual([]);
      expect(contributor.tip(shop)).toBeUndefined();
      expect(notes.join()).not.toContain('could not remove');
    });

    it('reads every page, oldest first', async () => {
      const { forge, contributor, server } = await setUp();
      server.faults.maxPageSize = 2;
      const drafts = ['e', 'd', 'c', 'b', 'a'].map((name) => contributor.push(branchPrefix + name));
      for (const draft of drafts) await forge.ensure(draft);

      expect(await forge.ensure(drafts[4]!)).toMatchObject({ id: '5' });
      expect(await forge.list()).toMatchObject(drafts);
    });

    it('leaves alone a pull request from the same branch to another base', async () => {
      const { forge, contributor, open } = await setUp();
      contributor.push('staging');
      const staging = await open({ baseBranch: 'staging' });
      const draft = contributor.push(shop);
      const theirs = await staging.ensure(draft);
      expect(await forge.list()).toEqual([]);

      const ours = await forge.ensure({ ...draft, title: 'For main' });

      expect(await forge.list()).toEqual([ours]);
      expect(await staging.list()).toEqual([theirs]);
      expect(await failureOf(forge.merge(theirs))).toContain('targets staging');
    });

    it.for(['merge', 'close'] as const)(
      'does not %s a closed pull request, or remove its successor',
      async (action) => {
        const { forge, contributor } = await setUp();
        const closed = await forge.ensure(contributor.push(shop));
        await forge.close(closed);
        const successor = await forge.ensure(contributor.push(shop));

        expect(await failureOf(forge[action](closed))).toContain('already closed');

        expect(successor.id).not.toBe(closed.id);
        expect(contributor.tip(shop)).toBe(successor.headCommit);
      },
    );

    it('counts a merge as done even if its branch cannot be removed', async () => {
      const { forge, contributor, server, notes } = await setUp();
      server.faults.refuse('delete-branch', 403, 'Protected branch');

      await forge.merge(await forge.ensure(contributor.push(shop)));

      expect(notes.at(-1)).toContain(`could not remove the branch ${shop}`);
    });

    it("keeps one comment, though a reply is lost, and leaves somebody else's copy of it alone", async () => {
      const { forge, contributor, server, discussion } = await setUp();
      const { id } = await forge.ensure(contributor.push(shop));
      const keep = (text: string, options?) => forge.services!.keepComment(id, '<!-- plan -->', text, options);
      await discussion.add('<!-- plan -->\nnot ours');
      await keep('nothing to say', { onlyIfPresent: true });
      expect(await discussion.read()).toHaveLength(1);
      server.faults.maxPageSize = 1;
      server.faults.loseReply('comment');

      await keep('first');
      await keep('second\n');
      server.writes.length = 0;
      await keep('second\n');

      expect((await discussion.read()).map((body) => body.trim())).toEqual([
        '<!-- plan -->\nnot ours',
        '<!-- plan -->\nsecond',
      ]);
      expect(server.writes).toEqual([]);
    });

    it('merges by itself, but only once the check that protection requires has passed', async () => {
      const { forge, contributor } = await setUp();
      const services = forge.services!;
      const base = contributor.tip('main');
      const pullRequest = await forge.ensure(contributor.push(shop));
      const report = (passed: boolean) =>
        services.reportStatus(pullRequest.headCommit, { name: 'butler/prod', passed, description: 'Judged' });
      await services.protect({ checks: ['butler/prod'], review: 'none', owners: ['alice'] });

      await services.autoMerge(pullRequest);
      await services.autoMerge(pullRequest);
      await report(false);
      expect(await failureOf(forge.merge(pullRequest))).toContain('rules do not allow it');
      expect(contributor.tip('main')).toBe(base);

      await report(true);
      await expect.poll(() => forge.list(), { timeout: 30_000 }).toEqual([]);
      expect(contributor.tip('main')).not.toBe(base);
    });

    it('merges at once where the base has no rules, and reads the rules that it sets', async () => {
      const { forge, contributor } = await setUp();
      const services = forge.services!;
      const pullRequest = await forge.ensure(contributor.push(shop));
      expect(await services.rules()).toMatchObject({
        isProtected: false,
        requiresGate: false,
        requiresUpToDate: false,
      });
      await services.autoMerge(pullRequest);
      expect(await forge.list()).toEqual([]);

      await services.protect({ checks: ['butler/prod'], review: 'none', owners: ['alice'] });
      expect(Object.values(await services.rules())).toEqual([true, true, true, true]);
    });

    it('names a branch that never arrives', async () => {
      const { forge, contributor } = await setUp();

      expect(await failureOf(forge.ensure({ ...contributor.push(shop), branch: blog }))).toContain(
        `does not find the branch ${blog}`,
      );
    });

    it('waits a minute for a rate limit that names no time, then opens one pull request', async () => {
      const { forge, contributor, server, waits, notes } = await setUp();
      server.faults.throttle('create');

      const pullRequest = await forge.ensure(contributor.push(shop));

      expect(waits[0]).toBe(60);
      expect(notes[0]).toMatch(/rate limit.*60 s/);
      expect(await forge.list()).toEqual([pullRequest]);
    });

    it('waits as long as a rate limit asks', async () => {
      const { forge, server, waits } = await setUp();
      server.faults.throttle('list', { headers: { 'retry-after': '7' } });

      expect(await forge.list()).toEqual([]);
      expect(waits).toEqual([7]);
    });

    it('waits longer each time, and gives up on a rate limit that does not lift', async () => {
      const { forge, server, waits } = await setUp();
      server.faults.throttle('list', { times: Infinity });

      expect(await failureOf(forge.list())).toMatch(/rate limit[^]*help: run the command again/);
      expect(waits).toEqual([60, 120, 240, 480]);
    });

    it('does not retry when permission is refused', async () => {
      const { forge, contributor, server, waits, tokenVariable } = await setUp();
      server.faults.refuse('create', 403, 'Resource not accessible');

      expect(await failureOf(forge.ensure(contributor.push(shop)))).toMatch(new RegExp(`${tokenVariable}[^]*help: `));
      expect(waits).toEqual([]);
      expect(await forge.list()).toEqual([]);
    });

    it('says where a rejected token came from, without showing it', async () => {
      const { open, tokenVariable } = await setUp();
      const forge = await open({ env: { [tokenVariable]: 'expired-secret' } });

      const failure = await failureOf(forge.list());

      expect(failure).toContain(`did not accept the token from ${tokenVariable}`);
      expect(failure).not.toContain('expired-secret');
    });

    it('names the variable to set when there is no token', async () => {
      const { open, tokenVariable } = await setUp();

      expect(await failureOf(open({ env: { PATH: '/nonexistent' } }))).toContain(tokenVariable);
    });

    it('names a repository that it cannot find, without the credentials in its URLs', async () => {
      const { open, server } = await setUp();
      const apiUrl = server.apiUrl.replace('://', '://bot:hunter2@');
      const forge = await open({ apiUrl, remoteUrl: new URL('/acme/missing.git', apiUrl).href });

      const failure = await failureOf(forge.list());

      expect(failure).toMatch(/did not find acme\/missing[^]*help: /);
      expect(failure).not.toContain('hunter2');
    });

    it('names a server that drops every connection', async () => {
      const { forge, server } = await setUp();
      server.faults.loseReply('list', Infinity);

      const failure = await failureOf(forge.list());

      expect(failure).toContain(server.apiUrl);
      expect(failure).toMatch(/could not get an answer.*(other side closed|ECONNRESET)[^]*help: /);
    });

    it('says so when a web page answers in place of the API', async () => {
      const { forge, server } = await setUp();
      server.faults.answer('list', { status: 200, headers: { 'content-type': 'text/html' }, body: '<h1>Sign in</h1>' });

      expect(await failureOf(forge.list())).toContain('does not answer like');
    });
  });
}
