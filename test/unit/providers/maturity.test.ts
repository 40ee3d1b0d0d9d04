import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { traitsOf } from '../../../crds/provider-config.js';
import { SourceFile } from '../../../gitops/intent/source-file.js';
import { saveProvider } from '../../../gitops/operations/providers.js';
import { operate } from '../../support/change.js';
import { fleetOf, PROJECT, toText } from '../../support/fleet.js';
import { fixtures, providerNames } from '../../support/providers/index.js';

const UNPROVEN = /No cluster on \w+ has reached a Ready Node/;

it.each(providerNames)(
  'the page of %s and `provider create` both say whether it has had a Ready Node',
  async (type) => {
    const file = new SourceFile('provider.yaml', Buffer.from(toText(fixtures[type].provider)));
    const { notes = [] } = await operate(fleetOf([], []), saveProvider('create', [file]));
    const page = `docs/reference/providers/${type}.md`;
    expect(notes).toEqual([expect.stringContaining(page)]);
    const isUnproven = !traitsOf(type).hasReachedReadyNode;
    const texts = [notes.join(), readFileSync(join(PROJECT, page), 'utf8')];
    expect(texts.map((text) => UNPROVEN.test(text))).toEqual([isUnproven, isUnproven]);
  },
);
