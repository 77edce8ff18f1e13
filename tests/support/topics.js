// Made-up subjects to search for and research, in English, Chinese and Russian.

import { SIDES } from "./web/capable.js";

const PAGES_A_SIDE = 3;

const WORDING = {
  en: {
    request: (name) => `An overview of the ${name} canal`,
    title: (name, side) => `The ${name} canal: ${side}`,
    parts: "northern lock,pumping station,stone aqueduct,eastern basin,towpath bridge,summit reservoir,cargo wharf",
    acts: "surveyors measured,the harbour board listed,an audit counted,engineers replaced,the council ordered",
    things: "oak beams,iron valves,granite blocks,mooring rings,drainage pipes,signal lamps,clay barrels,steel plates",
    ends: "after a long and unusually wet winter,while barges waited in the lower reach,before the spring traffic began",
    sentence: ({ name, side, part, act, thing, end, year, amount }) =>
      `In ${year} ${act} ${amount} ${thing} at the ${part} ${end}, a step that shaped the ${side} of the ${name} canal.`,
  },
  ru: {
    request: (name) => `Обзор канала ${name}`,
    title: (name, side) => `Канал ${name}: ${side}`,
    parts: "северном шлюзе,насосной станции,каменном акведуке,восточном бассейне,старом мосту,верхней плотине,пристани",
    acts: "землемеры описали,управа закупила,ревизия насчитала,инженеры заменили,городской совет заказал",
    things: "дубовых балок,чугунных задвижек,гранитных плит,причальных колец,сточных труб,фонарей,бочек глины,листов",
    ends: "после долгой и сырой зимы,пока баржи ждали в нижнем бьефе,до начала весенней навигации",
    sentence: ({ name, side, part, act, thing, end, year, amount }) =>
      `В ${year} году ${act} ${amount} ${thing} на ${part} ${end}, о чём говорит раздел «${side}» книги о канале ${name}.`,
  },
  zh: {
    request: (name) => `${name}运河综述`,
    title: (name, side) => `${name}运河的${side}`,
    parts: "北船闸,抽水站,石砌渡槽,东部港池,纤道桥,山顶水库,货运码头",
    acts: "测量队登记了,港务局采购了,审计部门清点了,工程队更换了,市议会订购了",
    things: "根橡木梁,个铸铁阀门,块花岗岩,个系船环,条排水管,盏信号灯,桶黏土,张钢板",
    ends: "漫长多雨的冬季过后,驳船在下游等候期间,春季通航开始之前",
    sentence: ({ name, side, part, act, thing, end, year, amount }) =>
      `${year}年${end}，${act}${part}的${amount}${thing}，这件事对${name}运河的${side}产生了长远的影响。`,
  },
};

/** `count` paragraphs of three sentences. No two sentences with different seeds or places state the same fact. */
export function paragraphs(count, { name = "Test", language = "en", side = SIDES[language][0], seed = 0 } = {}) {
  const { parts, acts, things, ends, sentence } = WORDING[language];
  const fact = (index) => {
    const pick = (list) => list.split(",").at((index + seed * 11) % list.split(",").length);
    const figures = { year: 1800 + ((index * 7 + seed * 13) % 220), amount: 2100 + index * 100 + seed };
    return sentence({
      name,
      side,
      part: pick(parts),
      act: pick(acts),
      thing: pick(things),
      end: pick(ends),
      ...figures,
    });
  };
  const paragraph = (_, index) => [0, 1, 2].map((place) => fact(index * 3 + place)).join(language === "zh" ? "" : " ");
  return Array.from({ length: count }, paragraph);
}

const siteLabel = (name) => (/^\w+$/.test(name) ? name.toLowerCase() : Buffer.from(name).toString("hex"));

/**
 * Adds eighteen pages about one canal, each on a site of its own, which only queries with `name` find.
 * `request` is a broad topic about it. With `loopback` the pages are at the stand-in's own address.
 */
export function addTopic(web, name, { language = "en", length = 5, loopback = false } = {}) {
  const { request, title } = WORDING[language];
  const sides = SIDES[language].flatMap((side) => Array(PAGES_A_SIDE).fill(side));
  const urls = sides.map((side, seed) =>
    web.page(loopback ? `/${siteLabel(name)}/${seed}` : `https://${siteLabel(name)}-${seed}.example/canal`, {
      keyword: name,
      title: title(name, side),
      paragraphs: paragraphs(length, { name, language, side, seed }),
    }),
  );
  return { request: request(name), urls };
}

/** Adds one short article for each text, each on a site of its own, which only queries with `name` find. */
export function addArticles(web, name, texts) {
  return texts.map((text, index) =>
    web.page(`https://${siteLabel(name)}-${index}.example/article`, {
      keyword: name,
      title: `${name} ${"I".repeat(index + 1)}`,
      paragraphs: [text].flat(),
    }),
  );
}
