// Drives the real merge process through seeded interleavings, and holds it to a model of what runs can observe.
import { range } from '../../core/collections';
import { seededRandom } from '../../core/random';
import { verifyLedger } from '../../infra/ledger/verify';
import { callRoll, handle } from '../../workflows/merge/process';
import { cardFor, copyOf, JOIN, ledgerIn, openDesk, storeRuns, TALLY, verdictOn } from '../support/library';

const ARTIFACTS = {
  notes: { strategy: 'append-rules' },
  tools: { strategy: 'append-rules', blastRadius: 0.6 },
  core: { strategy: 'append-rules', blastRadius: 0.9, approval: true },
};
const INTERLEAVINGS = 500;
const STEPS = 40;

const isL1 = (ticket) => ticket.cards[0].artifacts[0] !== 'notes';

class Simulation {
  mail = [];
  /** For each card: its rule, the verdicts that it has passed, and its settlements. */
  cards = new Map();
  approvedDiffs = new Set();
  orders = 0;

  constructor(store, random, seen) {
    Object.assign(this, { store, random, seen, ledger: ledgerIn(store) });
    this.runs = ['a', 'b', 'c'].map((id) => ({
      id,
      sent: 0,
      tickets: [],
      audits: [],
      approvals: [],
      last: undefined,
    }));
  }

  pick = (items) => items[Math.floor(this.random() * items.length)];

  /** A worker that dies before it reports makes an activity run twice. */
  around = async (attempt) => (this.random() < 0.15 && (await attempt()), attempt());

  notify = async (id, notice) => {
    const run = this.runs.find((each) => each.id === id);
    const { head = run.head, approvals = [], events } = JSON.parse(JSON.stringify(notice));
    if (run.gone) return false;
    Object.assign(run, { head, approvals });
    for (const event of events) this.hear(run, event);
    const evaluating = this.runs.flatMap((each) =>
      each.gone ? [] : each.tickets.filter((ticket) => isL1(ticket) && !ticket.parked),
    );
    if (evaluating.length > 1) throw new Error('Two L1 candidates are being evaluated');
    return true;
  };

  hear(run, event) {
    this.seen.add(event.ticket?.purpose ?? event.type);
    if (event.type === 'ticket') run.tickets.push(event.ticket);
    if (event.type === 'audit') run.audits.push(event.audit);
    if (event.type === 'proceed')
      for (const ticket of run.tickets) if (ticket.epoch === event.epoch) ticket.parked = false;
    for (const { card, outcome } of event.settlements ?? []) this.cards.get(card).outcomes.push(outcome);
  }

  send(run, ...requests) {
    this.mail.push((run.last = { run: run.id, sequence: ++run.sent, requests }));
  }

  pace(run, paused) {
    this.send(run, { type: 'pace', pace: { flush: true, paused, auditsCommits: run.id === 'c' } });
  }

  answer(run, decision) {
    const ticket = run.tickets.find((each) => !each.parked);
    if (ticket === undefined) return;
    run.tickets = run.tickets.filter((each) => each !== ticket);
    if (decision === 'accept')
      for (const { id } of ticket.cards) this.cards.get(id).passed.add(ticket.purpose);
    this.send(run, verdictOn(ticket, decision));
  }

  review(run, action) {
    const [{ diff, artifacts } = {}] = run.approvals;
    if (diff === undefined) return;
    if (action === 'approve') this.approvedDiffs.add(diff);
    const message = {
      order: { id: `order-${++this.orders}`, action, diff, run: run.id, artifacts, by: 'test' },
    };
    this.mail.push(message, message);
  }

  actions = {
    submit: async (run) => {
      if (run.cancelled) return;
      const [artifact, rule] = [this.pick(['notes', 'notes', 'tools', 'core']), `rule ${this.cards.size}.`];
      const card = await cardFor(this.ledger.archive, run.head, [[artifact, rule, rule]]);
      // The search's experiment stands for the trial of an L2 card.
      if (artifact === 'notes' && this.random() < 0.5) card.proof = TALLY;
      const passed = new Set(card.proof ? ['trial'] : []);
      this.cards.set(card.id, { run, artifact, rule, passed, outcomes: [] });
      this.send(run, { type: 'cards', cards: [card] });
    },
    answer: (run) =>
      this.answer(run, this.pick(['accept', 'accept', 'accept', 'accept', 'reject', 'unsure'])),
    audit: (run) =>
      run.audits[0] && this.send(run, verdictOn(run.audits.shift(), this.pick(['accept', 'reject']))),
    review: (run) => this.review(run, this.pick(['approve', 'approve', 'reject'])),
    duplicate: (run) => this.mail.push(run.last),
    lateVerdict: (run) => this.send(run, verdictOn({ epoch: -1, candidate: { diff: 'none' } }, 'accept')),
    park: (run) => {
      const ticket = run.tickets.find(({ parked }) => !parked);
      if (ticket)
        this.send(run, { type: 'yield', epoch: ticket.epoch }, { type: 'reclaim', epoch: ticket.epoch });
      if (ticket) ticket.parked = true;
    },
    pause: (run) => this.pace(run, this.random() < 0.5),
    cancel: (run) => {
      if (this.random() > 0.3) return;
      run.cancelled = true;
      this.send(run, { type: 'withdraw' });
    },
    crash: (run) => {
      run.gone = this.random() < 0.15;
      callRoll(this.context.state);
    },
    continueAsNew: () => (this.context.state = JSON.parse(JSON.stringify(this.context.state))),
  };

  async deliver(count) {
    await handle(this.context, JSON.parse(JSON.stringify(this.mail.splice(0, count))));
  }

  async play() {
    this.context = await openDesk(this.store, this.notify, { around: this.around });
    for (const run of this.runs) this.send(run, JOIN);
    for (const run of this.runs) this.pace(run, false);
    await this.deliver(Infinity);
    const names = [...Object.keys(this.actions), ...Array(4).fill('submit'), ...Array(8).fill('answer')];
    for (let step = 0; step < STEPS; step++) {
      const run = this.pick(this.runs);
      if (!run.gone) await this.actions[this.pick(names)](run);
      if (this.random() < 0.7) await this.deliver(1 + Math.floor(this.random() * 4));
    }
    await this.comeToRest();
  }

  /** With every run answering, nothing may be left waiting: a lost gate or a lost card would show here. */
  async comeToRest() {
    const alive = this.runs.filter(({ gone }) => !gone);
    for (const run of alive) this.pace(run, false);
    do {
      await this.deliver(Infinity);
      for (const run of alive) {
        // A run that is ending answers even its parked tickets, and rolls out nothing for them.
        if (run.cancelled)
          for (const ticket of [...run.tickets]) {
            ticket.parked = false;
            this.answer(run, 'accept');
          }
        this.answer(run, 'accept');
        this.review(run, 'approve');
        this.actions.audit(run);
      }
    } while (this.mail.length > 0);
    this.gateAtRest = JSON.stringify(this.context.state.gate);
    // Unsure cards wait for company that no longer comes.
    for (const run of alive) this.send(run, { type: 'withdraw' });
    await this.deliver(Infinity);
  }

  async faults() {
    const records = [];
    for await (const { record } of this.ledger.history()) records.push(record);
    const commits = records.filter(({ entry }) => entry.kind === 'commit');
    const reverted = records.flatMap(({ entry }) =>
      entry.kind === 'audit' && !entry.passed ? records[entry.commit - 1].entry.cards : [],
    );
    const [{ dev }, faults] = [await this.ledger.state(), []];
    for (const [id, { run, artifact, rule, passed, outcomes }] of this.cards) {
      const landed = commits.filter(({ entry }) => entry.cards.includes(id));
      const isInHead = (await this.ledger.archive.text(dev[artifact].blob)).includes(rule);
      const needs = [
        passed.has('trial'),
        artifact === 'notes' || passed.has('oracle'),
        artifact !== 'core' || this.approvedDiffs.has(landed[0]?.entry.diff),
      ];
      if (outcomes.length > 1 || (outcomes.length === 0 && !run.gone))
        faults.push(`${rule} was settled ${outcomes.length} times`);
      if (
        landed.length > 1 ||
        (outcomes.length === 1 && landed.length !== Number(outcomes[0] === 'committed'))
      )
        faults.push(`${rule} has ${landed.length} commits`);
      if (isInHead !== (landed.length === 1 && !reverted.includes(id)))
        faults.push(`${rule} is wrongly ${isInHead ? 'in' : 'missing from'} the head`);
      if (outcomes[0] === 'untried' && !run.cancelled && !run.gone) faults.push(`${rule} was left waiting`);
      if (landed.length > 0 && needs.includes(false)) faults.push(`${rule} landed without being cleared`);
      for (const outcome of outcomes) this.seen.add(outcome);
    }
    const { ok, prepared } = await verifyLedger(this.ledger);
    if (!ok || prepared > 0 || this.gateAtRest !== '{"queue":[]}') faults.push('something is still held');
    return faults;
  }
}

test(`${INTERLEAVINGS} interleavings of submit, duplicate, cancel, crash and continue-as-new keep every rule`, async () => {
  const [start, seen] = [await storeRuns(['a', 'b', 'c'], { artifacts: ARTIFACTS }), new Set()];
  for (const seed of range(INTERLEAVINGS)) {
    const simulation = new Simulation(await copyOf(start), seededRandom('merge', seed), seen);
    await simulation.play();
    expect({ seed, faults: await simulation.faults() }).toEqual({ seed, faults: [] });
  }
  const paths = [
    'oracle',
    'rebase',
    'proceed',
    'audited',
    'committed',
    'rejected',
    'oracle-rejected',
    'declined',
    'untried',
  ];
  expect(paths.filter((path) => !seen.has(path))).toEqual([]);
}, 400_000);
