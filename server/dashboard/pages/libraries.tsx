import type { JSX } from 'preact';
import type { LibraryRow } from '../../../client/views/libraries';
import { counted } from '../../../core/text';
import { link } from '../navigation';
import { Await, Badge, Card, Empty } from '../parts/basics';
import { useView } from '../use-view';

export function Artifacts({ artifacts }: Pick<LibraryRow, 'artifacts'>): JSX.Element {
  if (artifacts.length === 0) return <Empty>It has no artifact.</Empty>;
  return (
    <table class="compact">
      <thead>
        <tr>
          {['Artifact', 'Layer', 'dev', 'stable'].map((title) => (
            <th key={title}>{title}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {artifacts.map(({ id, layer, strategy, dependsOn, dev, stable, isAhead }) => (
          <tr key={id}>
            <th scope="row">
              {id}
              <span class="quiet">
                {strategy}
                {dependsOn.length > 0 && `, relies on ${dependsOn.join(', ')}`}
              </span>
            </th>
            <td>{layer}</td>
            <td>
              <Badge tone={isAhead ? 'busy' : 'neutral'}>
                v{dev}
                {isAhead && ', ahead'}
              </Badge>
            </td>
            <td>
              <Badge tone="good">v{stable}</Badge>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function LibrariesPage(): JSX.Element {
  return (
    <div class="stack">
      <h1>Libraries</h1>
      <Await view={useView('libraries', {})}>
        {(libraries) =>
          libraries.length === 0 ? (
            <Empty>There are no libraries yet. The first run makes one.</Empty>
          ) : (
            <div class="columns">
              {libraries.map(({ name, records, artifacts }) => (
                <Card
                  key={name}
                  title={<a href={link(['libraries', name])}>{name}</a>}
                  aside={counted(records, 'record')}
                >
                  <Artifacts artifacts={artifacts} />
                </Card>
              ))}
            </div>
          )
        }
      </Await>
    </div>
  );
}
