import type { JSX } from 'preact';
import { groupBy } from '../../../core/collections';
import { whole } from '../../../core/figures';
import { counted } from '../../../core/text';
import { Bars } from '../../../server/dashboard/charts/bars';
import { Graph, type PlacedNode } from '../../../server/dashboard/charts/graph';
import type { TabProps } from '../../../server/dashboard/method-part';
import { select } from '../../../server/dashboard/navigation';
import { Await, Badge, Card, Empty, Figure, Text } from '../../../server/dashboard/parts/basics';
import { useView } from '../../../server/dashboard/use-view';
import { score } from '../../../server/dashboard/words';
import type { Life } from '../chronicle';
import type { Lineage as Genomes } from '../client/views';

/** A column for each generation, fittest first. */
function graphOf({ genomes, champion }: Genomes): { nodes: PlacedNode[]; headings: string[] } {
  const generations = [...groupBy(genomes, ({ generation }) => String(generation))].sort(
    ([a], [b]) => Number(a) - Number(b),
  );
  const fittest = Math.max(...genomes.map(({ fitness }) => fitness)) || 1;
  const nodes = generations.flatMap(([, born], column) =>
    born
      .toSorted((a, b) => b.fitness - a.fitness)
      .map(({ id, parents, fitness, debates, alive, origin }, row): PlacedNode => ({
        id,
        parents,
        column,
        row,
        label: `${id === champion ? '★ ' : ''}${id.slice(0, 8)}`,
        figure: debates > 0 ? fitness.toFixed(2) : '',
        description: `${id}, ${origin}: fitness ${score(fitness)}${alive ? '' : ', eliminated'}`,
        strength: (fitness / fittest) ** 2,
        kind: id === champion ? 'best' : alive ? undefined : 'faded',
      })),
  );
  return { nodes, headings: generations.map(([generation]) => `generation ${generation}`) };
}

function Genome({ genome, isChampion }: { genome: Life; isChampion: boolean }): JSX.Element {
  const { id, alive, origin, parents, fitness, debates, elo, expertise, baseModel, promptTemplate, traits } =
    genome;
  return (
    <div class="columns">
      <Card
        title={
          <>
            {id}{' '}
            <Badge tone={isChampion ? 'good' : 'neutral'}>
              {isChampion ? 'champion' : alive ? 'alive' : 'eliminated'}
            </Badge>
          </>
        }
        aside={parents.length > 0 ? `${origin}, from ${parents.join(' and ')}` : origin}
      >
        <div class="figures">
          <Figure label="Fitness">{score(fitness)}</Figure>
          <Figure label="Debates">{whole(debates)}</Figure>
          <Figure label="Elo">{whole(elo)}</Figure>
        </div>
        <p>
          Expertise: {expertise.join(', ') || 'none'}. Model: {baseModel}.
        </p>
        <Text label="Prompt template" text={promptTemplate} />
      </Card>
      <Card title="Traits">
        <Bars
          most={1}
          bars={Object.entries(traits).map(([label, value]) => ({
            label,
            value,
            shown: value.toFixed(2),
            tone: 'busy',
          }))}
        />
      </Card>
    </div>
  );
}

export function Lineage({ run, query }: TabProps): JSX.Element {
  return (
    <Await view={useView('lineage', { run })}>
      {(lineage) => {
        const { genomes, champion, omitted } = lineage;
        const chosen = genomes.find(({ id }) => id === (query.genome ?? champion)) ?? genomes[0];
        if (chosen === undefined) return <Empty>There is no genome yet.</Empty>;
        return (
          <>
            <Card
              title="Lineage"
              aside={`lines lead to the chosen one's ancestors and children; dashed ones were eliminated${omitted > 0 ? `; ${counted(omitted, 'genome')} left out` : ''}`}
            >
              <Graph
                label="Genomes"
                {...graphOf(lineage)}
                nodeWidth={140}
                isTangled
                selected={chosen.id}
                onSelect={(genome) => select({ genome })}
              />
            </Card>
            <Genome genome={chosen} isChampion={chosen.id === champion} />
          </>
        );
      }}
    </Await>
  );
}
