// How much room a program's budgets leave, as a bar in a table's cell.

import { type Budget, type CheckedProgram, isBroken, isMinimum, isOnGrowth } from '../model/report';
import { grouped } from '../support/text';
import { prose } from './markdown';

const BAR_CELLS = 5;
const NEARLY_SPENT = 0.9;

/** The room that a budget leaves when none of it is used. For one on growth, that counts from the base. */
function spanOf(budget: Budget): number {
  const { limit, allowed } = budget;
  if (isMinimum(budget)) return 100 - allowed;
  if (!isOnGrowth(budget)) return allowed;
  const spans = limit.split(' or ').map((part) => {
    const growth = Number(part.replace(/[^\d.]/g, ''));
    return part.endsWith('%') ? (allowed * growth) / (100 + growth) : growth;
  });
  return Math.max(...spans);
}

/** A time that is over by no more than the noise has no room left, and is not over. */
function roomIn(budget: Budget): number {
  const room = isMinimum(budget) ? budget.value - budget.allowed : budget.allowed - budget.value;
  return isBroken(budget) ? room : Math.max(0, room);
}

function usedShare(budget: Budget): number {
  const [span, room] = [spanOf(budget), roomIn(budget)];
  if (isBroken(budget)) return budget.accepted ? 2 : Infinity;
  return span > 0 ? Math.max(0, 1 - room / span) : Number(room === 0);
}

function roomText(budget: Budget): string {
  const { metric, allowed } = budget;
  if (isMinimum(budget)) return `${isBroken(budget) ? '**under**' : 'meets'} the minimum of ${allowed}% walked`;
  const distance = Math.abs(roomIn(budget));
  const amount = metric === 'time' ? `${distance.toFixed(1)}&nbsp;ns` : grouped(distance);
  const room = isBroken(budget) ? `**${amount}&nbsp;over**` : `${amount}&nbsp;left`;
  return (metric === 'instructions' ? room : `${room} (${prose(metric)})`) + (budget.accepted ? ', accepted' : '');
}

/** The budget with the least room. One that fails counts before one that only warns. No room is shown while another is not judged. */
export function budgetBar({ budgets, unjudged_budgets }: CheckedProgram): string {
  const hard = budgets.filter(({ level }) => level === 'fail');
  const [tightest] = [...(hard.length > 0 ? hard : budgets)].sort((a, b) => usedShare(b) - usedShare(a) || 0);
  if (unjudged_budgets.length > 0 && !(tightest && isBroken(tightest))) return 'not&nbsp;judged';
  if (!tightest) return '';
  const share = usedShare(tightest);
  const filled = Math.max(1, Math.round(Math.min(share, 1) * BAR_CELLS));
  const colour = isBroken(tightest) && !tightest.accepted ? '🟥' : share >= NEARLY_SPENT ? '🟨' : '🟩';
  // A word joiner keeps the bar on one line.
  const bar = Array.from({ length: BAR_CELLS }, (_, cell) => (cell < filled ? colour : '⬜')).join('\u2060');
  return `${bar} ${roomText(tightest)}`;
}
