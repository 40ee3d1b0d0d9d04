import { dropTemplates } from '../../operations/kept-templates.js';
import type { Goal } from './goal.js';

export const templatesGoal: Goal = {
  label: "Butler's own templates",
  isReached: ({ behind }) => behind.length === 0,
  whyUnaffected: ({ behind }) => (behind.length === 0 ? 'it has them already' : undefined),
  move: (draft, { source, behind, lapsed }) =>
    dropTemplates(draft, source, [...behind.map(({ pool }) => pool), ...lapsed]),
};
