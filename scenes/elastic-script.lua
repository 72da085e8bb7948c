-- Collisions between balls, worked out here and not by the solver.

set_collisions(false)

local FLASH = vec(1, 0.95, 0.7)
local FADE_TIME = 0.25 -- seconds

-- The balls' velocities after they meet. Only the parts along the line of centres change.
-- With an elasticity of 1 these are the textbook's
--   v1f = (m1 - m2) / (m1 + m2) * v1 + 2 * m2 / (m1 + m2) * v2
--   v2f = 2 * m1 / (m1 + m2) * v1 + (m2 - m1) / (m1 + m2) * v2
local function rebound(m1, v1, m2, v2, normal, elasticity)
  local closing = normal * (v1 - v2):dot(normal)
  local v1f = v1 - closing * ((1 + elasticity) * m2 / (m1 + m2))
  local v2f = v2 + closing * ((1 + elasticity) * m1 / (m1 + m2))
  return v1f, v2f
end

-- How long ago two balls first touched, if that was within the last tick. Looking back finds
-- fast balls that have already passed through each other, too.
local function time_since_touch(offset, velocity, reach)
  local speed_squared, along = velocity:dot(velocity), offset:dot(velocity)
  local spread = along * along - speed_squared * (offset:dot(offset) - reach * reach)
  if speed_squared == 0 or spread < 0 then
    return nil
  end
  local ago = (along + math.sqrt(spread)) / speed_squared
  if ago >= 0 and ago <= get_dt() * 1.000001 then
    return ago
  end
  -- Balls that overlap, and are still getting closer, bounce where they are.
  return ago > 0 and along < 0 and 0 or nil
end

local own_colors = {}

local function collide(a, b)
  local v1, v2 = a:get_vel(), b:get_vel()
  local offset = b:get_pos() - a:get_pos()
  local ago = time_since_touch(offset, v2 - v1, a:get_radius() + b:get_radius())
  if not ago then
    return
  end
  local normal = (offset - (v2 - v1) * ago):unit()
  local elasticity = math.max(a:get_restitution(), b:get_restitution())
  local v1f, v2f = rebound(a:get_mass(), v1, b:get_mass(), v2, normal, elasticity)
  a:set_vel(v1f)
  b:set_vel(v2f)
  -- Put them where they would be, had they bounced at the right moment.
  a:set_pos(a:get_pos() + (v1f - v1) * ago)
  b:set_pos(b:get_pos() + (v2f - v2) * ago)
  a:set_color(FLASH)
  b:set_color(FLASH)
end

function update(ids, bodies)
  local balls = {}
  for _, body in ipairs(ids) do
    if body.shape == "sphere" then
      balls[#balls + 1] = body
      local color = body:get_color()
      own_colors[body] = own_colors[body] or color
      body:set_color(color + (own_colors[body] - color) * math.min(get_dt() / FADE_TIME, 1))
    end
  end
  for a, b in each_pair(balls) do
    collide(a, b)
  end
end
