import { describe, expect, it } from 'vitest';
import { ButlerError } from '../../../lib/errors.js';
import type { Forge } from '../../../gitops/forges/forge.js';
import type { Contributor } from './contributor.js';

/** Forges under test are opened on the base `main`, with this prefix. */
export const branchPrefix = 'butler/prod/';
export const shop = `${branchPrefix}shop`;
export const blog = `${branchPrefix}blog`;

export interface ForgeFixture {
  readonly forge: Forge;
  /** Pushes to the forge's repository, which is new for each test. */
  readonly contributor: Contributor;
}

/** Everything that a user would read of the ButlerError that the work must end in. */
export async function failureOf(work: Promise<unknown>): Promise<string> {
  const outcome = await work.then(() => 'a success').catch((error: unknown) => error);
  expect(outcome).toBeInstanceOf(ButlerError);
  const { message, help } = outcome as ButlerError;
  return help ? `${message}\nhelp: ${help}` : message;
}

/** What every forge promises, with or without a server. `setUp` runs inside each test, so it may use `onTestFinished`. */
export function forgeContract(setUp: () => ForgeFixture | Promise<ForgeFixture>): void {
  describe('the forge contract', () => {
    it('lists a proposal with its words, branch and head', async () => {
      const { forge, contributor } = await setUp();
      expect(await forge.list()).toEqual([]);
      const draft = contributor.push(shop, { title: 'Scale shop', body: '## Plan\n\n```diff\n+ 2 × worker\n```' });

      const pullRequest = await forge.ensure(draft);

      expect(pullRequest).toMatchObject({ ...draft, author: expect.stringMatching(/./) });
      expect(await forge.list()).toEqual([pullRequest]);
    });

    it('has one proposal after running twice', async () => {
      const { forge, contributor } = await setUp();
      const draft = contributor.push(shop);

      const first = await forge.ensure(draft);

      expect(await forge.ensure(draft)).toEqual(first);
      expect(await forge.list()).toEqual([first]);
    });

    it('updates the open proposal when its branch is pushed again', async () => {
      const { forge, contributor } = await setUp();
      const { id } = await forge.ensure(contributor.push(shop));
      const draft = contributor.push(shop, { title: 'Scale shop further', body: 'Adds 4 machines.' });

      expect(await forge.ensure(draft)).toMatchObject({ ...draft, id });
      await expect.poll(() => forge.list(), { timeout: 15_000 }).toMatchObject([{ ...draft, id }]);
    });

    it('closes a proposal without merging it, and removes its branch', async () => {
      const { forge, contributor } = await setUp();
      const base = contributor.tip('main');

      await forge.close(await forge.ensure(contributor.push(shop)));

      expect(await forge.list()).toEqual([]);
      expect(contributor.tip(shop)).toBeUndefined();
      expect(contributor.tip('main')).toBe(base);
    });

    it('proposes again after a proposal was closed', async () => {
      const { forge, contributor } = await setUp();
      await forge.close(await forge.ensure(contributor.push(shop)));

      const again = await forge.ensure(contributor.push(shop));

      expect(await forge.list()).toEqual([again]);
    });

    it("leaves out people's branches and other fleets' proposals", async () => {
      const { forge, contributor } = await setUp();
      const others = ['feature/shop', 'butler/production/shop'].map((branch) => contributor.push(branch));
      // Without a server, a branch is all that there is to open.
      for (const draft of [...(forge.services ? others : []), contributor.push(shop)]) await forge.ensure(draft);

      expect(await forge.list()).toMatchObject([{ branch: shop }]);
    });

    it('merges a proposal into the base, and removes its branch', async () => {
      const { forge, contributor } = await setUp();

      await forge.merge(await forge.ensure(contributor.push(shop, { files: { 'shop.yaml': 'workers: 5' } })));

      expect(contributor.filesOnMain()).toMatchObject({ 'shop.yaml': 'workers: 5' });
      expect(contributor.tip(shop)).toBeUndefined();
      expect(await forge.list()).toEqual([]);
    });

    it('refuses to merge a proposal whose head has moved since it was read', async () => {
      const { forge, contributor } = await setUp();
      const base = contributor.tip('main');
      const reviewed = await forge.ensure(contributor.push(shop));
      const unseen = contributor.push(shop, { title: 'Delete everything' });

      expect(await failureOf(forge.merge(reviewed))).toMatch(/moved|changed/);

      expect(contributor.tip('main')).toBe(base);
      expect(contributor.tip(shop)).toBe(unseen.headCommit);
    });

    it('keeps what reached the base after the proposal was made', async () => {
      const { forge, contributor } = await setUp();
      const first = await forge.ensure(contributor.push(shop, { files: { 'shop.yaml': 'workers: 5' } }));
      const second = await forge.ensure(contributor.push(blog, { files: { 'blog.yaml': 'workers: 2' } }));

      await forge.merge(first);
      // Without a server, `pr merge` refreshes a proposal that is behind before it comes here.
      if (!forge.services) return expect(await failureOf(forge.merge(second))).toContain('behind');
      await forge.merge(second);

      expect(contributor.filesOnMain()).toMatchObject({ 'shop.yaml': 'workers: 5', 'blog.yaml': 'workers: 2' });
    });

    it('refuses to merge a conflict, and keeps the proposal open', async () => {
      const { forge, contributor } = await setUp();
      const pullRequest = await forge.ensure(contributor.push(shop, { files: { 'shop.yaml': 'workers: 5' } }));
      const base = contributor.push('main', { files: { 'shop.yaml': 'workers: 9' } });

      expect(await failureOf(forge.merge(pullRequest))).toMatch(/conflict[^]*refresh/);

      expect(contributor.tip('main')).toBe(base.headCommit);
      expect(await forge.list()).toEqual([pullRequest]);
    });
  });
}
