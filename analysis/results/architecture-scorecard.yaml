# Low: a primary axis is broken, or two axes are.
# High: every primary axis is kept, and no axis is broken.
# Acceptable: neither the rule for Low nor the rule for High holds.
name: tenacity-architecture
about: Architectural fit only. It says nothing of whether the patch is correct, tested or documented.
architecture:
  summary: 'tenacity separates policies from the controllers that run them. Every reason to give up is
    a condition in tenacity/stop.py (stop_after_attempt, stop_after_delay, stop_before_delay, stop_when_event_set):
    a stop_base that takes a RetryCallState, returns a bool, is passed as stop= and combines with others
    through | and & (stop_any and stop_all, which short-circuit). BaseRetrying in tenacity/__init__.py
    knows no particular limit. After an attempt that is to be retried it runs _run_wait, which evaluates
    the wait strategy once (it may be random) and stores the result in retry_state.upcoming_sleep, then
    _run_stop, then _post_stop_check_actions. That last step either gives up (retry_error_callback, reraise
    or retry_error_cls) or adds upcoming_sleep to retry_state.idle_for and to statistics[''idle_for''],
    calls before_sleep and returns DoSleep. Retrying, AsyncRetrying, TornadoRetrying and the for / async
    for forms all drive this sequence; AsyncRetrying overrides the _run_* steps and iter in order to await
    them and inherits the giving up and the accounting.


    RetryCallState is created anew for each call. When a stop condition runs, its idle_for holds the sum
    of the earlier sleeps as scheduled (not as measured by a clock) and its upcoming_sleep holds the pending
    one; stop_before_delay already looks ahead with upcoming_sleep. Policy objects are shared between
    calls, threads and tasks, since copy() passes them on by reference, and the built-in ones hold only
    configuration. The statistics dict is for reporting: it is shared by the calls of one decorated function
    and cleared by each new call. Durations are typed _utils.time_unit_type and turned into float seconds
    at construction by _utils.to_seconds. Built-in stop conditions have lower-case stop_* names, are imported
    into tenacity/__init__.py and are listed in its __all__.'
  baselines:
  - what: Stop conditions that directly share the composable interface
    text: '(stop_base):'
    path: tenacity
    count: 7
    method: lines that contain '(stop_base):' in tenacity, by exact match
  - what: Lines that define, update or read the accumulated sleep
    text: idle_for
    path: tenacity
    count: 5
    method: lines that contain 'idle_for' in tenacity, by exact match
  - what: Lines that set or read the pending sleep
    text: upcoming_sleep
    path: tenacity
    count: 6
    method: lines that contain 'upcoming_sleep' in tenacity, by exact match
  - what: Places that read the clock
    text: time.monotonic()
    path: tenacity
    count: 4
    method: lines that contain 'time.monotonic()' in tenacity, by exact match
  - what: Places that convert a timedelta to seconds themselves
    text: total_seconds()
    path: tenacity
    count: 1
    method: lines that contain 'total_seconds()' in tenacity, by exact match
  - what: Lines that use the statistics dict shared between calls
    text: .statistics
    path: tenacity
    count: 19
    method: lines that contain '.statistics' in tenacity, by exact match
  gaps:
  - Tests, documentation and release notes were not read, so conventions that they set for stop conditions
    are unknown.
  - tenacity/retry.py, tenacity/asyncio/retry.py and the before, after and before_sleep modules were listed
    but not read.
  - idle_for sums scheduled sleeps, while sleep_using_event can return early and a before_sleep callback
    can change upcoming_sleep after it has been counted; the task does not say whether scheduled or measured
    time is meant.
  - Whether outside code depends on the moment at which idle_for is updated, or on the controllers' constructor
    signatures, cannot be told from a diff.
  explored:
  - list .
  - read tenacity/stop.py from line 1
  - read tenacity/__init__.py from line 1
  - read tenacity/__init__.py from line 401
  - read tenacity/__init__.py from line 801
  - read tenacity/_utils.py from line 1
  - read tenacity/asyncio/__init__.py from line 1
  - read tenacity/tornadoweb.py from line 1
  - read tenacity/wait.py from line 1
  - read tenacity/nap.py from line 1
  - search . for 'idle_for'
  - search . for 'upcoming_sleep'
  - search . for 'stop_after_attempt'
  written_by: files:writer
  depth: 2
criteria:
- id: 1-limits-are-composable-policies
  title: Limits are composable policies that controllers know nothing about
  question: Each reason to give up is an interchangeable condition that combines with the others, and
    the sync, async, Tornado and iterator controllers apply it without knowing which one it is. This is
    what lets a limit work in every form and together with a limit on attempts.
  levels:
  - The sleep limit is configured outside the stop conditions, for example as a controller or decorator
    option or as part of a wait, sleep or retry strategy, or controller code tests for this particular
    limit, or sync and async use need separate versions of it.
  - 'The limit is supplied as a stop condition and no controller knows of it, but it is not interchangeable
    with the built-in ones: it combines in only some operand positions or only through an explicit wrapper,
    or it carries its own attempt limit in place of being combined with one.'
  - The limit is one condition that is supplied and combined in the same ways as the existing stop conditions,
    and serves every controller without any of them holding a parameter or branch for it.
  axis: primary
  seen_in:
  - tenacity/stop.py
  - tenacity/__init__.py
  - tenacity/asyncio/__init__.py
  - tenacity/tornadoweb.py
  weight: 2.0
- id: 2-a-call-s-progress
  title: A call's progress belongs to that call alone
  question: Policy objects hold only configuration and are shared by reference between calls, threads
    and tasks; whatever changes during a call lives in state created for that call. A sleep budget must
    therefore be unaffected by earlier, nested or concurrent calls.
  levels:
  - The total that decides the limit is kept in or read from something that several calls share, such
    as an attribute of the policy or controller, a global, a thread-local or the statistics dict, whether
    or not it is reset when a call starts.
  - Totals of different calls stay apart, but a shared object keeps changing data to achieve it, such
    as a table keyed by call.
  - The decision depends only on configuration fixed at construction and on state that belongs to the
    current call; nothing shared is changed for it.
  axis: primary
  seen_in:
  - tenacity/stop.py
  - tenacity/wait.py
  - tenacity/__init__.py
  - tenacity/asyncio/__init__.py
  weight: 2.0
- id: 3-sleep-is-computed-and
  title: Sleep is computed and accounted for in one place
  question: The shared sequence evaluates the wait once per retry and adds it to the call's total only
    after deciding to go on. Conditions, callbacks, the repr and the statistics all see those figures,
    so past and pending sleep have one meaning everywhere.
  levels:
  - The patch obtains sleep figures independently, by keeping another running total, timing sleeps or
    attempts, or evaluating the wait strategy again, or it changes when the existing figures are updated
    or what they mean to their present readers.
  - The figures come from the existing accounting and keep their meaning, but the patch also stores a
    copy or a derived value that has to be kept in step with them.
  - Past and pending sleep are taken, directly or through a view computed on demand, from what the retry
    sequence already records, and that accounting stays as it is.
  axis: secondary
  seen_in:
  - tenacity/__init__.py
  - tenacity/asyncio/__init__.py
  - tenacity/stop.py
- id: 4-policies-answer-one-shared
  title: Policies answer; one shared path acts on giving up
  question: A stop condition only returns a verdict. One path in BaseRetrying turns that verdict into
    the error callback, the re-raised exception or the configured error class, so giving up looks the
    same whatever caused it.
  levels:
  - 'Reaching the limit ends the call by another route: new code raises or builds the error, handles reraise
    itself, or leaves the retry loop without passing through the existing give-up handling.'
  - Giving up passes through the existing handling, but evaluating the limit also acts on the retry, for
    example by shortening the pending sleep or setting the next action.
  - Evaluating the limit yields a verdict and steers nothing else; the error, the re-raise and the callback
    all come from the existing give-up handling.
  axis: primary
  seen_in:
  - tenacity/stop.py
  - tenacity/__init__.py
  weight: 2.0
- id: 5-durations-share-one-definition
  title: Durations share one definition and become seconds on entry
  question: Stop and wait strategies accept the same duration type and convert it to float seconds once,
    when they are constructed, through one shared conversion. Code that runs during retries deals only
    in seconds.
  levels:
  - The patch has its own logic for telling a timedelta from a number, or takes the duration in another
    form, such as a separate parameter for each unit.
  - The shared conversion is relied on, but the raw value is kept and converted at each evaluation, or
    the set of accepted duration types is spelled out again.
  - The limit accepts the same durations as the other strategies and is held as seconds from construction
    on, by the same conversion, whether reached directly or through existing code.
  axis: secondary
  seen_in:
  - tenacity/_utils.py
  - tenacity/stop.py
  - tenacity/wait.py
- id: 6-built-in-policies-are
  title: Built-in policies are offered uniformly from the package root
  question: Each built-in policy is defined with the others of its family, is named after that family,
    and is part of the declared public interface of the top-level package. Users find all of them in the
    same way.
  levels:
  - A new public policy can be reached only by importing a submodule.
  - The new policy can be imported from the package root, but it is missing from the declared public names,
    is defined apart from its family, or departs from the family's naming pattern.
  - Whatever the patch offers to users is defined, named and exported as its siblings are, or it is reached
    through a name that is already public.
  axis: secondary
  seen_in:
  - tenacity/__init__.py
  - tenacity/stop.py
  - tenacity/wait.py
