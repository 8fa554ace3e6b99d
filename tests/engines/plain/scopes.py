"""Creating and destroying instances."""

import logging

log = logging.getLogger(__name__)


class Scopes:
    def instance(self, runtime, workflow, bean):
        if bean.scope == "ready":
            return bean.instance
        store = self.store_for(runtime, workflow, bean)
        with self.creation_lock(store, bean):
            if bean.cls not in store.instances:
                self.create(runtime, workflow if bean.scope == "workflow" else None, bean, store)
            return store.instances[bean.cls]

    def store_for(self, runtime, workflow, bean):
        return runtime.store if bean.scope == "application" else workflow.store

    def creation_lock(self, store, bean):
        return store.lock(bean.cls)

    def create(self, runtime, workflow, bean, store):
        values = [self.constructor_argument(runtime, workflow, one) for one in bean.parameters]
        # Stored early, for a post_construct that fires an event; the lock keeps other threads out.
        instance = store.instances[bean.cls] = self.construct(bean, values)
        try:
            self.initialise(instance)
        except BaseException:
            del store.instances[bean.cls]
            raise
        store.created.append(instance)

    def construct(self, bean, values):
        return self.apply(bean.cls, bean.parameters, values)

    def callbacks(self, instance, kind):
        return list(self.members(type(instance), kind).values())

    def run_callback(self, callback, instance):
        return callback(instance)

    def initialise(self, instance):
        for callback in self.callbacks(instance, "post_construct"):
            self.run_callback(callback, instance)

    def destruction_order(self, store):
        return store.created[::-1]

    def destroy(self, store, error):
        """`error` is the exception that is already on its way out, if any."""
        for instance in self.destruction_order(store):
            for callback in self.callbacks(instance, "pre_destroy"):
                try:
                    self.run_callback(callback, instance)
                except Exception as failure:
                    self.destruction_failed(store, failure, error)

    def destruction_failed(self, store, failure, error):
        # As text: a log record that held the exception would keep the instance alive.
        log.warning("pre_destroy failed: %s", repr(failure))

    def close(self, runtime):
        with runtime.closing:
            was_closed, runtime.closed = runtime.closed, True
        if not was_closed:
            self.shut_down(runtime)

    def shut_down(self, runtime):
        self.destroy(runtime.store, None)

    def leave(self, runtime, error):
        self.close(runtime)

    def check_open(self, runtime):
        if runtime.closed:
            raise RuntimeError("the runtime is closed")
