# Loaded into every Ruby process of a check. The one that runs RSpec or minitest writes a JUnit report, so Rake
# tasks and the project's own reporters run as they are. A run that is cut short leaves its report unclosed.
module B3ubotJunit
  class << self
    # Whether this process reports. Any runner that its tests start in turn does not.
    def open
      folder = ENV.delete('B3UBOT_RESULTS') or return false
      @file = File.open(File.join(folder, "#{Time.now.to_f}-#{Process.pid}.xml"), 'w:UTF-8')
      @file.sync = true
      @file.write('<testsuite>')
    end

    def add(name, file, line, outcome = nil, message = '', trace = [])
      note = outcome && "<#{outcome}>#{escape([message, '', *trace].join("\n"))}</#{outcome}>"
      note = %(<skipped message="#{escape(message)}"/>) if outcome == :skipped
      @file.write(%(<testcase name="#{escape(name)}" file="#{escape(file)}" line="#{line}">#{note}</testcase>\n))
    end

    def close
      @file.write('</testsuite>')
    end

    def escape(text)
      text.to_s.dup.force_encoding('UTF-8').scrub.gsub(/[&<>"]/) { |mark| "&##{mark.ord};" }
    end
  end

  module MinitestReporter
    def start
      @b3ubot = B3ubotJunit.open
      super
    end

    def record(result)
      return super unless @b3ubot

      owner = result.respond_to?(:klass) ? result.klass : result.class.name
      file, line = result.respond_to?(:source_location) ? result.source_location : result.method(result.name).source_location
      failure = result.failure
      note = failure && [result.skipped? ? :skipped : :failure, failure.message, ::Minitest.filter_backtrace(failure.backtrace)]
      # A spec's number changes when one is added above it.
      B3ubotJunit.add("#{owner} > #{result.name.to_s.sub(/\Atest_\d{4}_/, '')}", file, line, *note)
      super
    end

    def report
      B3ubotJunit.close if @b3ubot
      super
    end
  end

  class RspecListener
    def start(notification)
      @left = notification.count
    end

    def example_finished(notification)
      example = notification.example
      result = example.execution_result
      # An example that ended the process has no status of its own.
      return if result.status.nil? || $!.is_a?(SystemExit)

      @left -= 1
      @failed ||= result.status == :failed
      groups = example.example_group.parent_groups.reverse.map(&:description)
      # RSpec names an example with no description after its last expectation, or its line if it has not run.
      title = example.metadata[:description_args].empty? ? 'it' : example.description
      file = example.metadata[:rerun_file_path]
      line = example.metadata[:line_number] if file == example.metadata[:file_path]
      B3ubotJunit.add([*groups, title].join(' > '), File.expand_path(file), line, *note(result))
    end

    def close(_)
      B3ubotJunit.close if @failed || @left <= 0
    end

    private

    def note(result)
      return [:skipped, result.pending_message] if result.status == :pending
      return [] unless result.status == :failed

      error = result.exception
      message = error.class.name.to_s.start_with?('RSpec') ? error.message : "#{error.class}: #{error.message}"
      [:failure, message.strip, RSpec.configuration.backtrace_formatter.format_backtrace(error.backtrace || [])]
    end
  end

  module RspecReporter
    def start(*)
      register_listener(RspecListener.new, :start, :example_finished, :close) if B3ubotJunit.open
      super
    end
  end

  # Neither gem can be loaded here, before Bundler has chosen its version.
  HOOKS = { 'Minitest::CompositeReporter' => MinitestReporter, 'RSpec::Core::Reporter' => RspecReporter }.freeze
  NAME = Module.instance_method(:name)

  if ENV['B3UBOT_RESULTS']
    TracePoint.new(:end) do |point|
      hook = HOOKS[NAME.bind(point.self).call]
      point.self.prepend(hook) if hook
    end.enable
  end
end
