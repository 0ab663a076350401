import { counted } from '../../../core/text';
import type { MethodPart } from '../../../server/dashboard/method-part';
import { Figure } from '../../../server/dashboard/parts/basics';
import { Debates } from './debates';
import { Lineage } from './lineage';

export const populationPart: MethodPart = {
  tabs: ({ Overview, Versions, Tasks }) => ({ Overview, Lineage, Debates, Versions, Tasks }),
  Figures: ({ run: { population } }) => (
    <Figure label="Generation" note={counted(population?.size ?? 0, 'genome')}>
      {population?.generation ?? 0}
    </Figure>
  ),
  hasOwnScale: true,
  words: { search: 'Debates' },
};
