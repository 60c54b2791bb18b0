// deskhand's extension for GNOME Shell. GNOME 45 changed how one is loaded, so a loader is appended at install time.

const INTERFACE = `<node><interface name="org.deskhand.Shell">
  <method name="Ask">
    <arg type="s" direction="in"/><arg type="s" direction="in"/><arg type="s" direction="in"/>
    <arg type="s" direction="out"/>
  </method>
  <method name="CaptureScreen">
    <arg type="s" direction="in"/><arg type="s" direction="in"/><arg type="ay" direction="out"/>
  </method>
  <method name="CaptureWindow">
    <arg type="s" direction="in"/><arg type="t" direction="in"/><arg type="s" direction="in"/>
    <arg type="u" direction="out"/><arg type="u" direction="out"/><arg type="a(uuay)" direction="out"/>
  </method>
</interface></node>`;
const BOTH_WAYS = 3;
/** For how long after the last read a covered window goes on drawing. */
const AWAKE_SECONDS = 30;
/** A screen that is switched off is never painted. */
const PAINT_TIMEOUT_MS = 1000;

/** Until GNOME 49, `maximize` and `unmaximize` take the directions. */
const directionsFor = (method) => (method.length > 0 ? [BOTH_WAYS] : []);

const sides = ({ x, y, width, height }) => [x, y, width, height];

// biome-ignore lint/correctness/noUnusedVariables: the loader uses it
class Service {
  constructor(gi, main, keyboard, { version }) {
    Object.assign(this, { gi, main, keyboard, version });
  }

  enable() {
    this.key = this.loadKey();
    this.awake = new Map();
    this.exported = this.gi.Gio.DBusExportedObject.wrapJSObject(INTERFACE, this);
    this.exported.export(this.gi.Gio.DBus.session, "/org/deskhand/Shell");
  }

  disable() {
    this.exported.unexport();
    for (const { clone } of [...this.awake.values()]) clone.destroy();
  }

  /** Sandboxed apps may reach the bus, but not the runtime folder. A nested shell shares that folder, and so the key. */
  loadKey() {
    const { GLib } = this.gi;
    const path = `${GLib.get_user_runtime_dir()}/deskhand-shell.key`;
    const read = (file) => GLib.file_get_contents(file)[1];
    if (!GLib.file_test(path, GLib.FileTest.EXISTS)) {
      const random = read("/proc/sys/kernel/random/uuid");
      GLib.file_set_contents_full(path, random, GLib.FileSetContentsFlags.CONSISTENT, 0o600);
    }
    return new TextDecoder().decode(read(path));
  }

  /** Refuses a call that lacks the key. */
  admits(key, invocation) {
    if (key && key === this.key) return true;
    invocation.return_dbus_error("org.freedesktop.DBus.Error.AccessDenied", "This extension answers only deskhand.");
    return false;
  }

  /** The windows of these types, back to front. */
  drawn(...names) {
    const types = names.map((name) => this.gi.Meta.WindowType[name]);
    const windows = global.display.list_all_windows().filter((own) => types.includes(own.get_window_type()));
    const drawn = windows.filter((own) => own.get_compositor_private() && own.get_frame_rect().width > 0);
    return global.display.sort_windows_by_stacking(drawn);
  }

  /** Front to back. */
  all() {
    return this.drawn("NORMAL", "DIALOG", "MODAL_DIALOG", "UTILITY").reverse();
  }

  /** mutter gives every Wayland popup this type. GTK 4's tooltips take no input, and Qt's and GTK 3's are accessible. */
  popups() {
    const takesInput = (own) => {
      const { x, y, width, height } = own.get_frame_rect();
      return this.actorAt(x + width / 2, y + height / 2)?.meta_window === own;
    };
    return this.drawn("DROPDOWN_MENU").filter((own) => !this.isX11(own) && takesInput(own));
  }

  /** A popup is a window of its own, and counts as the one that opened it. */
  ownerOf(window) {
    return !window || this.all().includes(window) ? window : this.ownerOf(window.get_transient_for());
  }

  find(id, windows = this.all()) {
    return windows.find((own) => own.get_stable_sequence() === id);
  }

  isX11(window) {
    return window.get_client_type() === this.gi.Meta.WindowClientType.X11;
  }

  isShown(window) {
    return window.located_on_workspace(global.workspace_manager.get_active_workspace()) && !window.minimized;
  }

  list() {
    const [all, popups] = [this.all(), this.popups()];
    const place = (own) => ({ id: own.get_stable_sequence(), bounds: sides(own.get_frame_rect()) });
    const covers = (other, own) => this.isShown(other) && other.get_frame_rect().overlap(own.get_frame_rect());
    return all.map((window, index) => ({
      ...this.describe(window),
      mayBeHidden: !this.isShown(window) || all.slice(0, index).some((other) => covers(other, window)),
      popups: popups.filter((own) => this.ownerOf(own) === window).map(place),
    }));
  }

  describe(window) {
    return {
      id: window.get_stable_sequence(),
      pid: Math.max(0, window.get_pid()),
      title: window.get_title(),
      class: window.get_wm_class(),
      bounds: sides(window.get_frame_rect()),
      // Where screens are laid out in pixels, mutter enlarges a window by this transform. It tells that in no other way.
      scale: window.get_compositor_private().get_child_transform().get_x_scale(),
      // In the overview, or under one of the shell's dialogs, keys go to the shell.
      focused: window.has_focus() && this.main.modalCount === 0,
      minimized: window.minimized,
      maximized: window.maximized_horizontally && window.maximized_vertically,
      shown: this.isShown(window),
      modal: window.get_window_type() === this.gi.Meta.WindowType.MODAL_DIALOG,
      parent: window.get_transient_for()?.get_stable_sequence(),
      space: window.is_on_all_workspaces() ? null : window.get_workspace()?.index(),
      legacy: this.isX11(window),
    };
  }

  arrange(window, change, argument) {
    const unmaximize = () => window.unmaximize(...directionsFor(window.unmaximize));
    const changes = {
      focus: () => this.main.activateWindow(window, global.display.get_current_time_roundtrip()),
      minimize: () => window.minimize(),
      maximize: () => window.maximize(...directionsFor(window.maximize)),
      restore: () => (window.minimized ? window.unminimize() : unmaximize()),
      moveToSpace: () => window.change_workspace_by_index(argument, false),
      close: () => window.delete(global.display.get_current_time_roundtrip()),
      place: () => {
        const before = sides(window.get_frame_rect());
        unmaximize();
        window.move_resize_frame(true, ...before.map((now, side) => argument[side] ?? now));
      },
    };
    changes[change]();
  }

  /** The actor of the window that takes input at a point. */
  actorAt(x, y) {
    const actor = global.stage.get_actor_at_pos(this.gi.Clutter.PickMode.REACTIVE, x, y);
    return global.get_window_actors().find((own) => actor && own.contains(actor));
  }

  /** A window that is still sliding or growing takes no click where its frame says. */
  windowAt(x, y) {
    const actor = this.actorAt(x, y);
    const isAtRest = actor?.scale_x === 1 && actor.scale_y === 1 && this.main.modalCount === 0;
    return isAtRest ? this.ownerOf(actor.meta_window)?.get_stable_sequence() : undefined;
  }

  /** mutter counts a window as visible while it has a clone, even a transparent one. True if it has just been woken. */
  async wake(window) {
    const { GLib } = this.gi;
    const wasAwake = this.awake.has(window);
    const held = this.awake.get(window) ?? this.addClone(window);
    if (held.timer) GLib.source_remove(held.timer);
    held.timer = GLib.timeout_add_seconds(GLib.PRIORITY_DEFAULT, AWAKE_SECONDS, () => held.clone.destroy());
    if (!wasAwake) await this.painted();
    return !wasAwake;
  }

  addClone(window) {
    // On another screen, the clone would change the window's scale.
    const { x, y } = window.get_work_area_current_monitor();
    const source = window.get_compositor_private();
    const held = { clone: new this.gi.Clutter.Clone({ source, x, y, width: 1, height: 1, opacity: 0 }) };
    const closing = window.connect("unmanaging", () => held.clone.destroy());
    held.clone.connect("destroy", () => {
      window.disconnect(closing);
      this.gi.GLib.source_remove(held.timer);
      this.awake.delete(window);
    });
    global.stage.insert_child_below(held.clone, null);
    this.awake.set(window, held);
    return held;
  }

  /** Apps are asked for their next frame when the stage has been painted. */
  painted() {
    const { GLib } = this.gi;
    return new Promise((resolve) => {
      const finish = () => {
        global.stage.disconnect(handler);
        GLib.source_remove(timer);
        resolve();
      };
      const handler = global.stage.connect("after-paint", finish);
      const timer = GLib.timeout_add(GLib.PRIORITY_DEFAULT, PAINT_TIMEOUT_MS, finish);
      global.stage.queue_redraw();
    });
  }

  async AskAsync([key, command, parameters], invocation) {
    if (!this.admits(key, invocation)) return;
    const spaces = global.workspace_manager;
    const commands = {
      windows: () => this.list(),
      windowAt: (x, y) => this.windowAt(x, y),
      arrange: (id, change, argument) => this.find(id) && this.arrange(this.find(id), change, argument),
      wake: (id) => this.find(id) && this.wake(this.find(id)),
      spaces: () => [spaces.get_n_workspaces(), spaces.get_active_workspace_index()],
      switchSpace: (index) => spaces.get_workspace_by_index(index)?.activate(global.get_current_time()),
      pointer: () => global.get_pointer().slice(0, 2),
      layout: () => this.keyboard.getInputSourceManager().currentSource?.index ?? 0,
    };
    const answer = { version: this.version };
    try {
      answer.value = await commands[command](...JSON.parse(parameters));
    } catch (error) {
      answer.error = String(error);
    }
    invocation.return_value(new this.gi.GLib.Variant("(s)", [JSON.stringify(answer)]));
  }

  /** Answers a call with the variants that `make` gives. */
  async answer(key, invocation, make) {
    if (!this.admits(key, invocation)) return;
    try {
      invocation.return_value(this.gi.GLib.Variant.new_tuple(await make()));
    } catch (error) {
      logError(error);
      invocation.return_dbus_error("org.freedesktop.DBus.Error.Failed", String(error));
    }
  }

  /** A variant of what `write` puts into a stream. */
  async written(write) {
    const { Gio, GLib } = this.gi;
    const stream = Gio.MemoryOutputStream.new_resizable();
    await write(stream);
    stream.close(null);
    return GLib.Variant.new_from_bytes(new GLib.VariantType("ay"), stream.steal_as_bytes(), true);
  }

  CaptureScreenAsync([key, area], invocation) {
    const write = (stream) => new this.gi.Shell.Screenshot().screenshot_area(...sides(JSON.parse(area)), stream);
    this.answer(key, invocation, async () => [await this.written(write)]);
  }

  CaptureWindowAsync([key, id, parameters], invocation) {
    const { Variant, VariantType } = this.gi.GLib;
    this.answer(key, invocation, async () => {
      const window = this.find(id) ?? this.find(id, this.popups());
      const { size, pieces } = window ? await this.capture(window, ...JSON.parse(parameters)) : { size: [0, 0] };
      const numbers = (values) => values.map((value) => Variant.new_uint32(value));
      const tuples = (pieces ?? []).map(({ corner, png }) => Variant.new_tuple([...numbers(corner), png]));
      return [...numbers(size), Variant.new_array(new VariantType("(uuay)"), tuples)];
    });
  }

  /** Paints only what the parts need. The scale is a whole number, so a part is as in a picture of all of `area`. */
  async capture(window, area, parts) {
    const [actor, buffer] = [window.get_compositor_private(), window.get_buffer_rect()];
    const scale = actor.get_resource_scale();
    const pixels = (...points) => points.map((own) => Math.round(own * scale));
    // The window may have moved or shrunk since `area` was told. The type of a rectangle depends on the version.
    const inside = parts.map((part) => Object.assign(buffer.copy(), part).intersect(buffer));
    const drawn = inside.filter(([overlaps]) => overlaps).map(([, part]) => part);
    // A part that was left black would look like a change, or like an empty area.
    if (drawn.length < parts.length) throw new Error("The window has moved.");
    const size = pixels(area.width, area.height);
    if (drawn.length === 0) return { size };
    const whole = drawn.reduce((all, part) => all.union(part));
    const place = { x: whole.x - buffer.x + Math.floor(actor.x), y: whole.y - buffer.y + Math.floor(actor.y) };
    const texture = actor.paint_to_content(Object.assign(whole.copy(), place)).get_texture();
    const piece = async ({ x, y, width, height }) => {
      const part = pixels(x - whole.x, y - whole.y, width, height);
      if (part[0] + part[2] > texture.get_width() || part[1] + part[3] > texture.get_height()) {
        throw new Error("The window is being resized.");
      }
      const { Screenshot } = this.gi.Shell;
      const write = (stream) => Screenshot.composite_to_stream(texture, ...part, scale, null, 0, 0, 1, stream);
      return { corner: pixels(x - area.x, y - area.y), png: await this.written(write) };
    };
    return { size, pieces: await Promise.all(drawn.map(piece)) };
  }
}
