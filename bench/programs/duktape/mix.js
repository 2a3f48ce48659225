// What scripts do: build records, exchange JSON, fill templates, match text, sort, search and dispatch events.
(function () {
  var seed = round + 1;
  function random(limit) {
    seed = (seed * 16807) % 2147483647;
    return seed % limit;
  }

  var kinds = ["sensor", "switch", "lamp", "meter"], devices = [];
  for (var id = 0; id < 1500; id++) {
    var readings = [random(100), random(1000) / 8, random(50)];
    devices.push({ id: id, name: kinds[random(4)] + "-" + random(500), on: random(3) > 0, readings: readings });
  }
  devices = JSON.parse(JSON.stringify(devices));
  devices.sort(function (a, b) { return a.name < b.name ? -1 : a.name > b.name ? 1 : a.id - b.id; });

  var page = devices.filter(function (device) { return device.on; }).map(function (device) {
    return "<li id='{id}'>{name}: {readings}</li>".replace(/\{(\w+)\}/g, function (all, key) { return device[key]; });
  }).join("\n");
  var counts = {};
  page.split(/[^a-z]+/).forEach(function (word) { counts[word] = (counts[word] || 0) + 1; });
  var hash = 0;
  for (var at = 0; at < page.length; at++) hash = (hash * 31 + page.charCodeAt(at)) | 0;

  function Emitter() { this.listeners = {}; }
  Emitter.prototype.on = function (name, listener) {
    (this.listeners[name] = this.listeners[name] || []).push(listener);
  };
  Emitter.prototype.emit = function (name, event) {
    for (var list = this.listeners[name], i = 0; i < list.length; i++) list[i].call(this, event);
  };
  var bus = new Emitter(), level = 0, alarms = 0;
  kinds.forEach(function (kind, weight) {
    bus.on(kind, function (event) { level = level * 0.9 + event.value * weight; });
    bus.on(kind, function (event) { if (event.value > 98) throw new RangeError("too high"); });
  });
  for (var tick = 0; tick < 15000; tick++) {
    try { bus.emit(kinds[tick & 3], { value: random(100) }); } catch (error) { alarms++; }
  }

  var size = 120, steps = [], queue = [0];
  for (var cell = 0; cell < size * size; cell++) steps.push(cell > 2 && random(5) === 0 ? -2 : -1);
  steps[0] = 0;
  for (var head = 0; head < queue.length; head++) {
    var here = queue[head], near = [here - size, here + size, here - 1, here + 1];
    for (var side = 0; side < 4; side++) {
      if (steps[near[side]] === -1) { steps[near[side]] = steps[here] + 1; queue.push(near[side]); }
    }
  }

  return [hash, Object.keys(counts).length, Math.round(level), alarms, queue.length].join(" ");
})();
