// The rules of "Spend the budget": the maps, the players and the two strategies.
const Game = (() => {
  const BUDGET = 20;
  const C = 30;
  const POOL_SIZE = 250;
  const TEST_SIZE = 1000;
  const { best } = Draw;

  // Mulberry32, since Math.random takes no seed.
  function generator(seed) {
    return () => {
      seed = (seed + 0x6d2b79f5) | 0;
      let t = Math.imul(seed ^ (seed >>> 15), 1 | seed);
      t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t;
      return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
    };
  }

  const normal = (draw) => Math.sqrt(-2 * Math.log(1 - draw())) * Math.cos(2 * Math.PI * draw());

  // A map draws one point. Those that fall outside the unit square are drawn again.
  const MAPS = {
    border(draw) {
      const [x, y] = [draw(), draw()];
      return { x, y, label: +(x > 0.2 + 0.6 * y) };
    },
    moons(draw) {
      const label = +(draw() < 0.5);
      const [side, angle] = [label ? -1 : 1, Math.PI * draw()];
      const x = 0.5 + side * 0.27 * (Math.cos(angle) - 0.5) + 0.035 * normal(draw);
      const y = 0.5 - side * 0.42 * (Math.sin(angle) - 0.25) + 0.035 * normal(draw);
      return { x, y, label };
    },
    island(draw) {
      const [x, y] = [draw(), draw()];
      return { x, y, label: +(Math.hypot(x - 0.55, y - 0.45) < 0.3) };
    },
    outpost(draw) {
      if (draw() < 0.15) {
        const [x, y] = [0.13 + 0.045 * normal(draw), 0.8 + 0.045 * normal(draw)];
        return { x, y, label: 1, hidden: true };
      }
      const [x, y] = [draw(), draw()];
      if (Math.hypot(x - 0.13, y - 0.8) < 0.17) return { x: -1, y };
      return { x, y, label: +(x > 0.55 + 0.25 * y) };
    },
  };

  function sample(map, size, draw) {
    const points = [];
    while (points.length < size) {
      const point = MAPS[map](draw);
      if ([point.x, point.y].every((value) => value > 0.025 && value < 0.975)) {
        points.push({ ...point, features: Model.features(point.x, point.y) });
      }
    }
    return points;
  }

  class Player {
    constructor(pool, test, start) {
      Object.assign(this, { pool, test, labeled: [...start], accuracies: [] });
      this.refit();
    }

    get spent() {
      return this.accuracies.length - 1;
    }

    get accuracy() {
      return this.accuracies.at(-1);
    }

    get unlabeled() {
      return this.pool.filter((point) => !this.labeled.includes(point));
    }

    get foundCluster() {
      return this.labeled.some((point) => point.hidden);
    }

    probability(point) {
      return Model.probability(this.weights, point);
    }

    refit() {
      this.weights = Model.fit(this.labeled, C);
      const right = this.test.filter((point) => +(this.probability(point) > 0.5) === point.label);
      this.accuracies.push(right.length / this.test.length);
    }

    buy(point) {
      this.labeled.push(point);
      this.refit();
    }
  }

  function deal(map, seed) {
    const draw = generator(seed);
    const [pool, test] = [sample(map, POOL_SIZE, draw), sample(map, TEST_SIZE, draw)];
    const start = [0, 1].map((label) => pool.find((p) => p.label === label && !p.hidden));
    const [you, random, uncertainty] = [0, 1, 2].map(() => new Player(pool, test, start));
    return {
      map,
      pool,
      players: { you, random, uncertainty },
      moveRivals() {
        random.buy(best(random.unlabeled, draw));
        uncertainty.buy(best(uncertainty.unlabeled, (p) => -Math.abs(uncertainty.probability(p) - 0.5)));
      },
    };
  }

  function rivalsAlone(map, seed) {
    const game = deal(map, seed);
    for (let spent = 0; spent < BUDGET; spent++) game.moveRivals();
    return game.players;
  }

  return { BUDGET, best, deal, rivalsAlone };
})();
